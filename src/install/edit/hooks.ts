import { getNodeValue, type JSONPath, stripComments } from "jsonc-parser";
import { treeOf, valueAt, withoutMark } from "../../doors/hooks/settings/document.ts";
import { eventsOf, type FoundHook, hookEntry, LAYOUTS, ownHooksIn } from "../../doors/hooks/settings/hook-layout.ts";
import { hookCommand, type Program } from "../../doors/hooks/settings/own-commands.ts";
import type { HookClient } from "../../guard/workspace/client-files.ts";
import { childrenOf, type Json, sameJson } from "../../kernel/json.ts";
import { append, find, newlineOf, remove, sourceAt } from "./splice.ts";

export const settingsIn = (text: string): Json => {
  const tree = treeOf(text);
  return tree ? getNodeValue(tree) : {};
};

export const hasComments = (text: string): boolean => stripComments(text, " ") !== text;

const isEmpty = (text: string, path: JSONPath): boolean => find(text, path)?.children?.length === 0;

/** Removes each of these lists and objects, in order, if nothing is left in it. */
export const withoutEmpty = (text: string, paths: readonly JSONPath[]): string =>
  paths.reduce(
    (edited, path) => (isEmpty(edited, path) && !hasComments(sourceAt(edited, path)) ? remove(edited, path) : edited),
    text,
  );

const withoutHook = (text: string, { path }: FoundHook): string => {
  const group = path.slice(0, 3);
  const cut = remove(text, path);
  const isSpent = path.length > group.length && isEmpty(cut, path.slice(0, -1)) && !hasComments(sourceAt(cut, group));
  return isSpent ? remove(cut, group) : cut;
};

export const withHooks = (original: string, client: HookClient, program: Program, policy: string): string => {
  const isCurrent = ({ event, handler, complete }: FoundHook): boolean => {
    const blocks = LAYOUTS[client].before.includes(event);
    const failsClosed =
      !blocks ||
      Object.entries(LAYOUTS[client].failClosed ?? {}).every(([key, value]) => valueAt(handler, key) === value);
    const wanted = Object.entries(hookCommand(program, client, policy, blocks));
    return complete && failsClosed && wanted.every(([key, value]) => sameJson(valueAt(handler, key) ?? null, value));
  };
  const found = ownHooksIn(settingsIn(original), client);
  let text = found.filter((hook) => !isCurrent(hook)).reduceRight(withoutHook, original);
  const newline = newlineOf(text);
  if (!treeOf(text)) text += `${/(?:^|\n)\s*$/.test(text) ? "" : newline}{}${newline}`;
  if (client === "cursor" && !find(text, ["version"])) text = append(text, [], 1, "version");
  if (!find(text, ["hooks"])) text = append(text, [], {}, "hooks");
  for (const event of eventsOf(client)) {
    if (found.some((hook) => hook.event === event && isCurrent(hook))) continue;
    const entry = hookEntry(client, event, program, policy);
    text = find(text, ["hooks", event])
      ? append(text, ["hooks", event], entry)
      : append(text, ["hooks"], [entry], event);
  }
  return text;
};

/** Undefined if the file would hold nothing else. */
export const withoutHooks = (original: string, client: HookClient): string | undefined => {
  const found = ownHooksIn(settingsIn(original), client);
  if (found.length === 0) return original;
  const lists = [...found.map(({ event }) => ["hooks", event]), ["hooks"]];
  const text = withoutEmpty(found.reduceRight(withoutHook, original), lists);
  const isBare = childrenOf(settingsIn(text)).every(([key]) => client === "cursor" && key === "version");
  return isBare && !hasComments(withoutMark(text)) ? undefined : text;
};
