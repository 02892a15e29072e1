import { dirname, join } from "node:path";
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
export const WAS_ON = "SLUICEGATE_CLIENT_SANDBOX_WAS_ON";
const OUR_ITEM = new RegExp(
  `/cli/gemini-policy\\.toml$|^run_shell_command\\((?:source .*/cli/enter'?|${EXIT_COMMAND})\\)$`,
);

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
  if (route.machine.platform === "win32" || (prefix !== undefined && !isOwnPrefix(prefix))) return original;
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

/** A list in Gemini CLI's settings that we add to. */
interface List {
  readonly path: string[];
  readonly ours: readonly string[];
  /** What applies as long as the project has no such list, and so has to go into a new one. */
  readonly otherwise: readonly string[];
  readonly isNeeded: (items: readonly string[]) => boolean;
}

const listsOf = (route: Route): List[] => {
  const { program, machine } = route;
  const usersPolicies = join(machine.env.GEMINI_CLI_HOME || machine.home, ".gemini", "policies");
  const narrowed = ["allowed", "core"].map((name) => ({
    path: ["tools", name],
    ours: [enterCommand(program.main), EXIT_COMMAND].map((each) => `run_shell_command(${each})`),
    otherwise: stringsOf(inherited(route, ["tools", name])),
    // One such entry makes it deny every command that is not listed.
    isNeeded: (items: readonly string[]): boolean =>
      items.some((item) => /^(?:run_shell_command|ShellTool)\(/.test(item)),
  }));
  const policies = {
    path: ["policyPaths"],
    ours: [join(dirname(program.main), "gemini-policy.toml")],
    otherwise: stringsOf(inherited(route, ["policyPaths"])).length > 0 ? [] : [usersPolicies],
    isNeeded: (): boolean => machine.platform !== "win32",
  };
  return [policies, ...narrowed];
};

const itemsIn = (text: string, { path }: List): string[] => stringsOf(valueAt(settingsIn(text), ...path));

const withoutItems = (original: string, list: List): string => {
  const { path } = list;
  const ours = find(original, path)?.children?.flatMap(({ value }, index) => (OUR_ITEM.test(value) ? index : [])) ?? [];
  if (ours.length === 0) return original;
  const text = ours.reduceRight((edited, index) => remove(edited, [...path, index]), original);
  if (!sameJson(itemsIn(text, list), list.otherwise)) return text;
  return withoutEmpty(unset(text, path), path.length > 1 ? [path.slice(0, -1)] : []);
};

const withItems = (original: string, list: List): string => {
  const { path, ours, otherwise, isNeeded } = list;
  if (ours.every((item) => itemsIn(original, list).includes(item))) return original;
  const bare = withoutItems(original, list);
  if (!isNeeded(find(bare, path) ? itemsIn(bare, list) : otherwise)) return bare;
  return ours.reduce(
    (edited, item) => append(edited, path, item),
    find(bare, path) ? bare : set(bare, path, otherwise),
  );
};

type Change = (text: string, route: Route) => string;
const CHANGES: Partial<Record<HookClient, readonly [Change, Change]>> = {
  "claude-code": [withPrefix, withoutPrefix],
  gemini: [
    (text, route): string => listsOf(route).reduce(withItems, text),
    (text, route): string => listsOf(route).reduceRight(withoutItems, text),
  ],
};

export const withRoute: Change = (text, route) => CHANGES[route.client]?.[0](text, route) ?? text;
export const withoutRoute: Change = (text, route) => CHANGES[route.client]?.[1](text, route) ?? text;

/** Whether a value in a client's settings is one that `install` writes, and so holds no secret. */
export const isOfRoute = (path: JSONPath, value: unknown): boolean =>
  (path[0] === "env" && (isOwnPrefix(value) || /^SLUICEGATE_(?:NODE|POLICY|CLIENT_\w+)$/.test(String(path[1])))) ||
  OUR_ITEM.test(String(value));
