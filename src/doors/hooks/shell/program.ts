import type { Step, Surroundings } from "../steps.ts";

export interface Invocation {
  readonly around: Surroundings;
  /** The words after the program's name. */
  readonly args: readonly string[];
  /** Its input, if the script spells that out. */
  readonly input: string | undefined;
  /** The whole script, which is what an approval has to be bound to. */
  readonly script: string;
}

/** What a program will do, or undefined if that is not understood. */
export type Program = (invocation: Invocation) => Step[] | undefined;

export interface Parsed extends Invocation {
  readonly operands: readonly string[];
  /** The values of an option, under any of these spellings. A switch has the empty string. */
  given(...names: string[]): string[];
}

/**
 * A program that is understood only with these options, spelled exactly so. "-q" is a switch, "-m:" takes a value,
 * "--format=" takes one only in the same word, and "-9" stands for a dash and any number.
 */
export const withOptions =
  (options: string, stepsOf: (parsed: Parsed) => Step[] | undefined): Program =>
  (invocation): Step[] | undefined => {
    const known = new Set(options.split(/\s+/));
    const [rest, operands, found] = [[...invocation.args], [] as string[], [] as [string, string][]];
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const [, name = "", tail = ""] = /^(--[^=]+|-[^-])(.*)$/s.exec(word) ?? [];
      const isLong = name.length > 2;
      if (word === "--") operands.push(...rest.splice(0));
      else if (!word.startsWith("-") || word === "-") operands.push(word);
      else if (known.has(word.replace(/^-\d+$/, "-9")) && !word.endsWith(":")) found.push([word, ""]);
      else if (known.has(`${name}:`) || (known.has(`${name}=`) && tail !== ""))
        found.push([name, tail === "" ? (rest.shift() ?? "") : tail.slice(isLong ? 1 : 0)]);
      else if (known.has(name) && /^-[a-z]{2}/i.test(word)) rest.unshift(name, `-${tail}`);
      else return undefined;
    }
    const given = (...names: string[]): string[] =>
      found.flatMap(([name, value]) => (names.includes(name) ? value : []));
    return stepsOf({ ...invocation, operands, given });
  };

/** A jq filter that only picks fields. Others can print the environment or load a file. */
export const picksFields = (filter: string): boolean =>
  /^[\s\d.,:|()[\]{}=!<>?/-]*$/.test(filter.replace(/"[^"\\]*"|\.[a-z_]\w*|\b(?:keys|length|select|map)\b/gi, ""));
