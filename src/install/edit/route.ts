import type { JSONPath } from "jsonc-parser";
import { isProblem, readDocument, stringsOf, valueAt } from "../../doors/hooks/settings/document.ts";
import {
  EXIT_COMMAND,
  enterCommand,
  isOwnPrefix,
  PREFIX_VARIABLE,
  type Program,
  prefixVariables,
} from "../../doors/hooks/settings/own-commands.ts";
import { type HookClient, type Machine, settingsFilesOf } from "../../guard/workspace/client-files.ts";
import { type Json, sameJson } from "../../kernel/json.ts";
import { settingsIn, withoutEmpty } from "./hooks.ts";
import { append, find, remove, replace } from "./splice.ts";

// The settings, beside the hooks, by which a client's shell commands get to the sandbox.

export interface Route {
  readonly client: HookClient;
  /** The file that is edited. */
  readonly file: string;
  readonly machine: Machine;
  readonly program: Program;
  readonly policy: string;
  /** Whether our sandbox can start here. If not, the client keeps its own. */
  readonly hasSandbox: () => boolean;
}

const OWN_SANDBOX = ["sandbox", "enabled"];
/** Tells `uninstall` that we turned the client's sandbox off, and whether this file or another had it on. */
const WAS_ON = "SLUICEGATE_CLIENT_SANDBOX_WAS_ON";
const ALLOWED = ["tools", "allowed"];
const OUR_RULE = new RegExp(`^run_shell_command\\((?:source .*/cli/enter'?|${EXIT_COMMAND})\\)$`);

/** What the client's other files set, if this one does not. */
const inherited = ({ client, file, machine }: Route, path: readonly string[]): Json | undefined =>
  settingsFilesOf(client, machine)
    .flatMap((each) => (each === file ? [] : (readDocument(each) ?? [])))
    .map((read) => (isProblem(read) ? undefined : valueAt(read.value, ...path)))
    .findLast((value) => value !== undefined);

const set = (text: string, path: readonly string[], value: Json): string => {
  const [parent, key] = [path.slice(0, -1), path.at(-1)];
  if (find(text, [...path])) return replace(text, [...path], JSON.stringify(value));
  return append(find(text, parent) ? text : set(text, parent, {}), parent, value, key);
};

const unset = (text: string, path: JSONPath): string => (find(text, path) ? remove(text, path) : text);

const withPrefix = (original: string, route: Route): string => {
  const own = (...path: string[]): Json | undefined => valueAt(settingsIn(original), ...path);
  const prefix = own("env", PREFIX_VARIABLE) ?? inherited(route, ["env", PREFIX_VARIABLE]);
  // The user's own prefix stays, and `doctor` says what follows.
  if (route.machine.platform === "win32" || (prefix && !isOwnPrefix(prefix))) return original;
  const text = Object.entries(prefixVariables(route.program, route.policy)).reduce(
    (edited, [name, value]) => (own("env", name) === value ? edited : set(edited, ["env", name], value)),
    original,
  );
  if ((own(...OWN_SANDBOX) ?? inherited(route, OWN_SANDBOX)) !== true || !route.hasSandbox()) return text;
  return set(set(text, OWN_SANDBOX, false), ["env", WAS_ON], own(...OWN_SANDBOX) ? "here" : "elsewhere");
};

const withoutPrefix = (original: string, route: Route): string => {
  const own = (...path: string[]): Json | undefined => valueAt(settingsIn(original), ...path);
  if (!isOwnPrefix(own("env", PREFIX_VARIABLE))) return original;
  let text = original;
  const wasOn = own(...OWN_SANDBOX) === false ? own("env", WAS_ON) : undefined;
  if (wasOn === "here") text = set(text, OWN_SANDBOX, true);
  if (wasOn === "elsewhere") text = withoutEmpty(unset(text, OWN_SANDBOX), [["sandbox"]]);
  const names = [...Object.keys(prefixVariables(route.program, route.policy)), WAS_ON];
  return withoutEmpty(
    names.reduceRight((edited, name) => unset(edited, ["env", name]), text),
    [["env"]],
  );
};

const rulesIn = (text: string): string[] => stringsOf(valueAt(settingsIn(text), ...ALLOWED));

const withoutRules = (original: string, route: Route): string => {
  const ours =
    find(original, ALLOWED)?.children?.flatMap(({ value }, index) => (OUR_RULE.test(value) ? index : [])) ?? [];
  if (ours.length === 0) return original;
  const text = ours.reduceRight((edited, index) => remove(edited, [...ALLOWED, index]), original);
  const isCopy = sameJson(rulesIn(text), stringsOf(inherited(route, ALLOWED)));
  return withoutEmpty(isCopy ? unset(text, ALLOWED) : text, [["tools"]]);
};

/** Gemini CLI checks each part of a command, ours included. A project's list hides the user's, so that is copied. */
const withRules = (original: string, route: Route): string => {
  const rules = [enterCommand(route.program.main), EXIT_COMMAND].map((each) => `run_shell_command(${each})`);
  if (route.machine.platform === "win32" || rules.every((rule) => rulesIn(original).includes(rule))) return original;
  const bare = withoutRules(original, route);
  const text = find(bare, ALLOWED) ? bare : set(bare, ALLOWED, stringsOf(inherited(route, ALLOWED)));
  return rules.reduce((edited, rule) => append(edited, ALLOWED, rule), text);
};

type Change = (text: string, route: Route) => string;
const CHANGES: Partial<Record<HookClient, readonly [Change, Change]>> = {
  "claude-code": [withPrefix, withoutPrefix],
  gemini: [withRules, withoutRules],
};

export const withRoute: Change = (text, route) => CHANGES[route.client]?.[0](text, route) ?? text;
export const withoutRoute: Change = (text, route) => CHANGES[route.client]?.[1](text, route) ?? text;

/** Whether a value in a client's settings is one that `install` writes, and so holds no secret. */
export const isOfRoute = (path: JSONPath, value: unknown): boolean =>
  (path[0] === "env" && (isOwnPrefix(value) || /^SLUICEGATE_(?:NODE|POLICY|CLIENT_\w+)$/.test(String(path[1])))) ||
  (path[0] === "tools" && OUR_RULE.test(String(value)));
