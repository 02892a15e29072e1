import { dirname, join } from "node:path";
import { shellWord } from "../../../base/text.ts";
import type { Client, HookClient } from "../../../guard/workspace/client-files.ts";
import type { Json, JsonObject } from "../../../kernel/json.ts";
import { stringsOf, valueAt } from "./document.ts";

// The command lines that `install` writes, and how they are known again.

/** How to start this program from a client, which may have another PATH. */
export interface Program {
  readonly node: string;
  readonly main: string;
}

const OURS = /(?:^|[\\/])(?:sluicegate(?:\.cmd|@[\w.-]+)?|cli[\\/](?:start\.cjs|main\.[jt]s))$/;
const BLOCK_ON_FAILURE = " || exit 2";
const QUOTED = /'([^']*)'|"([^"]*)"|\\(.)/gs;
const WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/gs;

const unquote = (word: string): string => word.replace(QUOTED, "$1$2$3");

/** Of an option that is given twice, the command takes the last. */
const optionIn = (options: readonly string[], name: string): string | undefined =>
  options
    .flatMap((word, index) =>
      word === name ? (options[index + 1] ?? []) : word.startsWith(`${name}=`) ? word.slice(name.length + 1) : [],
    )
    .at(-1);

const policyIn = (options: readonly string[]): string => optionIn(options, "--policy") ?? "sluicegate.yaml";

export interface OwnCommand {
  /** The words before the verb. */
  readonly start: readonly string[];
  readonly policy: string;
}

/** Claude Code starts the program in this variable in place of each shell command. */
export const PREFIX_VARIABLE = "CLAUDE_CODE_SHELL_PREFIX";

export const isOwnPrefix = (value: unknown): boolean =>
  typeof value === "string" && value.endsWith("/cli/shell-prefix");

export const prefixVariables = ({ node, main }: Program, policy: string): Record<string, string> => ({
  [PREFIX_VARIABLE]: join(dirname(main), "shell-prefix"),
  SLUICEGATE_NODE: node,
  SLUICEGATE_POLICY: policy,
});

/** What a hook puts before a command in the other clients: `ENTER TICKET || EXIT; COMMAND`. */
export const enterCommand = (main: string): string => `source ${shellWord(join(dirname(main), "enter"))}`;
export const EXIT_COMMAND = "exit 125";

/**
 * Clients go on when a hook exits with any code but 2, as it does if Node or this program has been removed. Claude Code
 * has a setting for that. It gets a list of words, since it would start a command line through the shell prefix.
 */
export const hookCommand = (
  { node, main }: Program,
  client: HookClient,
  policy: string,
  blocks: boolean,
): JsonObject => {
  const args = [main, "hook", client, "--policy", policy];
  if (client === "claude-code") return { command: node, args };
  return { command: [node, ...args].map(shellWord).join(" ") + (blocks ? BLOCK_ON_FAILURE : "") };
};

const wordsOf = (command: string): string[] => {
  const written = command.replace(/ \|\| exit 2$/, "").match(WORD) ?? [];
  // A longer script, such as one that ends in `|| true`, is the user's own.
  return written.some((word) => /[;|&<>#]/.test(word.replace(QUOTED, ""))) ? [] : written.map(unquote);
};

export const ownHook = (handler: Json | undefined, client: HookClient): OwnCommand | undefined => {
  const [command, args] = [valueAt(handler, "command"), valueAt(handler, "args")];
  if (typeof command !== "string") return undefined;
  const words = args === undefined ? wordsOf(command) : [command, ...stringsOf(args)];
  const verb = words.findIndex((word, index) => word === "hook" && OURS.test(words[index - 1] ?? ""));
  if (verb < 0 || words[verb + 1] !== client) return undefined;
  return { start: words.slice(0, verb), policy: policyIn(words.slice(verb)) };
};

export const gatewayPrefix = ({ node, main }: Program, client: Client, policy: string): string[] => [
  ...[node, main, "gateway"],
  ...["--policy", policy, "--conversation", client, "--"],
];

export interface OwnGateway extends OwnCommand {
  /** The words before the server's own command. */
  readonly prefix: readonly string[];
  /** Of a remote server, which has no command. It is spelled as the gateway pins it. */
  readonly url?: string;
}

/** Any gateway of ours at the head of a command, also one that was written by hand. */
export const ownGateway = (words: readonly string[]): OwnGateway | undefined => {
  const verb = words.slice(0, 6).findIndex((word, index) => word === "gateway" && OURS.test(words[index - 1] ?? ""));
  if (verb < 0) return undefined;
  const end = words.includes("--", verb) ? words.indexOf("--", verb) : words.length;
  const options = words.slice(verb, end);
  const own = { start: words.slice(0, verb), policy: policyIn(options), prefix: words.slice(0, end + 1) };
  if (end < words.length - 1) return own;
  const url = optionIn(options, "--url");
  return url === undefined ? undefined : { ...own, url: URL.canParse(url) ? new URL(url).href : url };
};
