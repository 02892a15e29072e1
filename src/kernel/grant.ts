import type { Call, Part } from "./call.ts";
import type { FileFact } from "./files.ts";
import { isDiverted, placesUnder } from "./files.ts";
import { isList, isObject, type Json, own, sameJson } from "./json.ts";
import { climbsOut, normalise } from "./kinds.ts";
import { glob, isPattern, matchesAddress, unescapeStars } from "./pattern.ts";

export interface Grant {
  readonly tool: string;
  /** A pin is a value, a list of values, or a pattern with `*`. */
  readonly args?: Readonly<Record<string, Json>> | undefined;
  readonly uses?: number | undefined;
  /** An ISO 8601 time. */
  readonly expires?: string | undefined;
}

/** A grant that is neither spent nor expired. The guard works that out, as the kernel has no clock. */
export interface LiveGrant extends Grant {
  readonly id: string;
  /** A plan's call site counts as a mandate, except that its pins are literals: no lists of choices, no patterns. */
  readonly from: "mandate" | "plan" | "policy";
}

export type PinMatch = "exact" | "pattern";

/** How a grant covers a call: for each pinned part, the way in which it matched. */
export interface Cover {
  readonly grant: LiveGrant;
  readonly pins: ReadonlyMap<Part, PinMatch>;
}

const choicesOf = (pin: Json): readonly Json[] => (isList(pin) ? pin : [pin]);

const equals = (choice: Json, part: Part): boolean => {
  if (typeof choice === "object") return choice === null && part.value === null;
  if (isPattern(choice)) return false;
  const literal = typeof choice === "string" ? unescapeStars(choice) : choice;
  return literal === part.value || (part.value !== null && normalise(part.kind, literal) === part.normal);
};

/** Whether a pattern covers a destination or a target, and for a path also all that it leads to. */
export const coversAddress = (pattern: string, part: Part, files?: readonly FileFact[]): boolean =>
  [part.normal, ...placesUnder(pattern, part, files)].every((text) => matchesAddress(pattern, text, part.kind));

const fits = (choice: Json, part: Part, files?: readonly FileFact[]): boolean => {
  if (!isPattern(choice) || part.value === null) return false;
  if (part.role !== "content" || part.kind !== undefined) return coversAddress(choice, part, files);
  const texts = [part.normal, ...placesUnder(choice, part, files)];
  // A star must not take a path out of the folder that the pattern names.
  if (choice.includes("/") && files?.some((file) => file.part === part) && texts.some(climbsOut)) return false;
  return texts.every((text) => glob(choice.toLowerCase(), text.toLowerCase()));
};

const matchPart = (choices: readonly Json[], part: Part, files?: readonly FileFact[]): PinMatch | undefined => {
  if (choices.some((choice) => equals(choice, part)) && !isDiverted(part, files)) return "exact";
  return choices.some((choice) => fits(choice, part, files)) ? "pattern" : undefined;
};

/** An argument that is left out matches only a null pin: the tool's default is not what was granted. */
export const coverOf = (
  grant: LiveGrant,
  call: Call,
  parts: readonly Part[],
  files?: readonly FileFact[],
): Cover | undefined => {
  if (grant.tool !== call.tool) return undefined;
  const pins = new Map<Part, PinMatch>();
  for (const [argument, pin] of Object.entries(grant.args ?? {})) {
    const value = own(call.args, argument);
    if (value === undefined && pin === null) continue;
    if (value === undefined) return undefined;
    const choices = choicesOf(pin);
    // A record, or a plan's literal, has to match whole.
    const whole = grant.from === "plan" || choicesOf(value).some((item) => isObject(item) || isList(item));
    if (whole && !sameJson(pin, value) && (grant.from === "plan" || !choices.some((one) => sameJson(one, value)))) {
      return undefined;
    }
    for (const part of parts.filter((each) => each.argument === argument)) {
      const match =
        whole || (isList(value) && value.length === 0 && choices.length === 0)
          ? "exact"
          : matchPart(choices, part, files);
      if (match === undefined || (whole && isDiverted(part, files))) return undefined;
      pins.set(part, match);
    }
  }
  return { grant, pins };
};
