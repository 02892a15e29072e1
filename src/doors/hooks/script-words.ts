import { homedir } from "node:os";
import { parse, type Word } from "unbash";

const isLiteral = ({ type, parts }: { type: string; parts?: readonly { type: string }[] | undefined }): boolean =>
  /^(?:Word|Literal|Glob|SingleQuoted|DoubleQuoted)$/.test(type) && (parts ?? []).every(isLiteral);

/** The words of every command, however deep it lies. The parser makes some fields only when they are read. */
const commandsIn = (node: unknown): Word[][] => {
  if (typeof node !== "object" || node === null) return [];
  const { type, name, args, parts, script, value } = node as Record<string, unknown>;
  const inner = [...new Set([...Object.values(node), name, args, parts, script, value])].flatMap(commandsIn);
  return type === "Command" && name ? [[name as Word, ...(args as Word[])], ...inner] : inner;
};

/** The words of each command in a script, with "" for one that only running it would settle. For hints, not decisions. */
export const commandsOf = (script: string): string[][] => {
  try {
    const commands = commandsIn(parse(script.replaceAll("$HOME/", () => `${homedir()}/`)));
    return commands.map((words) => words.map((word) => (isLiteral(word) ? word.value : "")));
  } catch {
    return []; // It is nested too deeply.
  }
};
