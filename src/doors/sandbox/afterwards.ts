import { relative } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { holds, type Layout } from "./layout.ts";
import { watchRepositories } from "./repositories.ts";
import { survey } from "./survey.ts";

const MAX_NAMED = 20;

/** Call it before a run. What it returns deals with what the run has left that could act later, outside. */
export const prepareSweep = (root: string, layout: Layout, warn: (text: string) => void): (() => void) => {
  const { writable, readOnly } = layout;
  const hidden = layout.hidden.filter((path) => writable.some((each) => each !== path && holds(each, path)));
  const quarantine = watchRepositories(writable, [...hidden, ...readOnly]);
  const name = (what: string, paths: readonly string[]): void => {
    const shown = paths.slice(0, MAX_NAMED).map((path) => printable(relative(root, path)));
    const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
    if (paths.length > 0) warn(`${what}: ${shown.join(", ")}${more}`);
  };
  const isNew = (path: string): boolean =>
    !/(?:^|\/)\.git(?:\/|$)/.test(relative(root, path)) && !readOnly.some((each) => holds(each, path));
  return () => {
    try {
      const found = quarantine();
      const those = (renamed: boolean): string[] =>
        found.flatMap((each) => (each.renamed === renamed ? each.path : []));
      name("these new files could make git run a program, so they were renamed", those(true));
      name("these could make git run a program and cannot be renamed, so remove them before you run git", those(false));
      name(
        "review these new files, which run later or instruct an agent",
        survey(root, hidden).configuration.filter(isNew),
      );
    } catch (error) {
      warn(`cannot check what the command left, so look before you run git here: ${printable(messageOf(error))}`);
    }
  };
};
