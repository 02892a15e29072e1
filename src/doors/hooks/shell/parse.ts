import { type AndOr, type Command, type PipelineNode, parse, type Redirection, type Word, type WordPart } from "unbash";

/** A command whose every word is known before it runs. */
export interface Simple {
  readonly words: readonly string[];
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** Text that the script gives it on its input. */
  readonly input: string;
  readonly isPiped?: boolean;
}

const MAX_LENGTH = 200_000;
const MAX_COMMANDS = 100;
// The parser takes unusual blanks for spaces, and a shell does not. A shell also joins split lines before it expands.
const READ_DIFFERENTLY = /[^\S \t\n]|[^\P{Cc}\t\n]|\S\\\n/u;

const giveUp = (): never => {
  throw new RangeError("the script is not understood");
};

const textOfPart = (part: WordPart): string => {
  if (part.type === "Literal" || part.type === "SingleQuoted") return part.value;
  return part.type === "DoubleQuoted" ? part.parts.map(quotedText).join("") : giveUp();
};

/** Agents pass long messages as "$(cat <<'EOF' … EOF)". That is the one substitution whose value is known. */
const quotedText = (part: WordPart): string => {
  if (part.type !== "CommandExpansion") return textOfPart(part);
  const [only, ...others] = part.script && !part.script.errors?.length ? part.script.commands : giveUp();
  const cat = only?.command.type === "Command" && others.length === 0 ? simple(only.command) : giveUp();
  const isPlain = cat.words.join(" ") === "cat" && cat.input !== "" && cat.reads.length + cat.writes.length === 0;
  return isPlain ? cat.input.replace(/\n+$/, "") : giveUp();
};

const textOf = (word: Word): string => {
  // Whatever files this pattern matches, it stays the same option.
  if (/^--include=\*\.\w+$/.test(word.text)) return word.text;
  const text = word.parts ? word.parts.map(textOfPart).join("") : word.value;
  // Bash expands "~name" and "~+", and not a quoted "~". Zsh expands "=name".
  const isSpecial = text.startsWith("~") ? !/^~(?:$|\/)/.test(word.text) : /^=\w/.test(word.text);
  return isSpecial ? giveUp() : text;
};

const redirect = (redirection: Redirection): Partial<Record<"reads" | "writes" | "input", string>> => {
  const { descriptor, operator } = redirection;
  if (descriptor && !(descriptor.type === "FileDescriptor" && operator.startsWith(">"))) giveUp();
  if (redirection.type === "HereDoc") {
    const { delimiter, body, closing } = redirection;
    return closing && (delimiter?.quoted || !/[$`\\]/.test(body.text)) ? { input: body.text } : giveUp();
  }
  const target = textOf(redirection.target ?? giveUp());
  if (target === "/dev/null" || (operator === ">&" && /^[12]$/.test(target))) return {};
  // Bash opens a socket for /dev/tcp/…, and /dev/stdout can open for writing what was opened for reading.
  if (/(?:^|\/)dev\//.test(target) || !["<", ">", ">>"].includes(operator)) return giveUp();
  return operator === "<" ? { reads: target } : { writes: target };
};

const simple = ({ name, prefix, args, redirects }: Command): Simple => {
  if (prefix.some(({ type }) => type === "Assignment")) giveUp();
  const words = [name ?? giveUp(), ...args].map((each) => (each.type === "Word" ? each : giveUp()));
  // Whatever such a pattern matches, `ls` only lists it.
  const isListed = ({ text }: Word): boolean => name?.text === "ls" && /^[\w./*][\w./*-]*$/.test(text);
  const redirected = redirects.map(redirect);
  return {
    words: words.map((word) => (isListed(word) ? word.text : textOf(word))),
    reads: redirected.flatMap(({ reads }) => reads ?? []),
    writes: redirected.flatMap(({ writes }) => writes ?? []),
    input: redirected.map(({ input }) => input ?? "").join(""),
  };
};

const commandsIn = (node: PipelineNode | AndOr): Simple[] => {
  if (node.type === "Command") return [simple(node)];
  if (node.type === "AndOr") return node.commands.flatMap(commandsIn);
  if (node.type !== "Pipeline") return giveUp();
  return node.commands.flatMap(commandsIn).map((command) => ({ ...command, isPiped: true }));
};

/** Every command in a script. Undefined unless it is only plain commands, joined by pipes, `&&`, `||` and `;`. */
export const parseScript = (script: string): Simple[] | undefined => {
  if (script.length > MAX_LENGTH || READ_DIFFERENTLY.test(script)) return undefined;
  try {
    const { commands, errors = [] } = parse(script);
    const found = commands.flatMap(({ command, background }) => (background ? giveUp() : commandsIn(command)));
    return errors.length > 0 || found.length > MAX_COMMANDS ? undefined : found;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
};
