import { messageOf } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import type { ClientSetup } from "../../doors/hooks/settings/setup.ts";
import { survey } from "../../doors/mcp/survey.ts";
import { catalogEntryFor } from "../../guard/policy/catalog.ts";
import { distinct } from "../collections.ts";
import { type Draft, draftFor } from "./draft.ts";
import { maskFor, withoutUrlPaths } from "./servers.ts";
import { nameOf } from "./workflows.ts";

export interface Person {
  readonly confirm: (question: string) => Promise<boolean>;
  readonly warn: (text: string) => void;
}

const quoted = (word: string): string => (/^[\w@%+=:,./[\]…-]+$/.test(word) ? word : JSON.stringify(word));

/** Listing a server runs it, so each is started only after a yes to its command. */
export const draftsFor = async (setups: readonly ClientSetup[], { confirm, warn }: Person): Promise<Draft[]> => {
  const servers = setups.flatMap((setup) => setup.servers);
  const unknown = servers.filter(({ disabled, launch }) => !disabled && catalogEntryFor(launch) === undefined);
  const drafts: Draft[] = [];
  for (const server of distinct(unknown, ({ launch }) => launch)) {
    const { launch } = server;
    const name = printable(nameOf(server));
    if ("url" in launch) {
      warn(`${name} is remote, and only a command can be listed`);
      continue;
    }
    const mask = maskFor([server]);
    const command = launch.command.map((word) => quoted(withoutUrlPaths(mask(word)))).join(" ");
    if (!(await confirm(`${name} runs: ${printable(command)}\nStart it to list its tools?`))) continue;
    try {
      drafts.push(draftFor(nameOf(server), await survey(launch.command)));
    } catch (error) {
      warn(`${name} could not be listed, so it stays unknown: ${mask(messageOf(error).split("\n")[0] ?? "")}`);
    }
  }
  return drafts;
};
