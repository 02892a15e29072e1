import type { Part } from "../../kernel/call.ts";
import { type Contract, changesState } from "../../kernel/contract.ts";
import type { FileFact } from "../../kernel/files.ts";
import { climbsOut, hasScheme } from "../../kernel/kinds.ts";
import { isSecretFile } from "../secrets/files.ts";
import { within } from "../workspace/real-place.ts";
import { runsLaterByName } from "../workspace/runs-later.ts";
import { placesOf, readingsOf, routesTo, startsOf } from "../workspace/spellings.ts";
import type { Workspace } from "../workspace/workspace.ts";

const NAMES_A_FILE = /^(?:(?:file_?)?paths?|filename)$/i;
const MAY_NAME_A_FILE = /^(?:source|destination)$/i;

export interface TouchedFile extends FileFact {
  readonly secret: boolean;
}

/** Where a call's paths are looked up. A tool on another machine has no `folder`, and only names can be judged. */
export interface Site {
  readonly workspace: Workspace;
  readonly folder: string | null;
  /** Whether the call goes out, and may take a whole folder with it. */
  readonly outgoing: boolean;
}

/** Where a contract does not say so, an argument's name or a `file:` address shows that it is a path. */
export const isPath = ({ kind, key, value, rule }: Part): boolean => {
  if (typeof value !== "string" || value === "") return false;
  if (kind === "path") return true;
  const byName = NAMES_A_FILE.test(key) || (MAY_NAME_A_FILE.test(key) && rule?.role !== "content");
  if (/^\s*file:/i.test(value)) return byName || kind === "url" || key === "uri";
  return byName && (!hasScheme(value) || climbsOut(value));
};

/** A message's content is sent as it is, and a fetch saves to its target. */
const mayChange = ({ role }: Part, { effect }: Contract): boolean =>
  effect === "fetch" ? role === "target" : changesState(effect) && !(effect === "send" && role === "content");

const elsewhere = (part: Part, contract: Contract): TouchedFile => {
  const paths = readingsOf(String(part.value));
  const runsLater = mayChange(part, contract) && paths.some(runsLaterByName);
  return { part, guardsOwn: false, runsLater, throughLink: false, secret: paths.some(isSecretFile) };
};

const onThisMachine = (part: Part, contract: Contract, { workspace, outgoing }: Site, folder: string): TouchedFile => {
  const readings = readingsOf(String(part.value));
  const placesOfAll = (paths: string[]): ReturnType<typeof placesOf>[] =>
    paths.flatMap((path) => startsOf(path, folder, workspace.root).map((start) => placesOf(path, start)));
  const places = placesOfAll(readings);
  const written = [...new Set(places.map((place) => place.written))];
  const real = [...new Set(places.flatMap((place) => place.real))];
  const all = [...new Set([...written, ...real])];
  const changes = mayChange(part, contract);
  // Many tools are given the project as the place to work in. Only one that deletes is taken to act on all of it.
  const actsOnAll = (path: string): boolean => contract.effect === "irreversible" || !within(path, workspace.root);
  const isGuardsOwn = (path: string): boolean =>
    workspace.isGuardsOwn(path) || (actsOnAll(path) && workspace.guardsFileBelow(path) !== undefined);
  const runsLater = (path: string): boolean =>
    changes && (contract.effect !== "execute" || actsOnAll(path)) && workspace.runsLater(path);
  const asWritten = written.some(runsLater);
  return {
    part,
    guardsOwn: all.some((path) => workspace.isInStateFolder(path) || (changes && isGuardsOwn(path))),
    runsLater: asWritten || real.some((path) => !written.includes(path) && runsLater(path)),
    throughLink: !asWritten,
    leadsTo:
      readings.length > 1 || all.length > written.length
        ? routesTo(part.normal, real, (way) => placesOfAll(readingsOf(way)).flatMap((place) => place.real))
        : undefined,
    secret: all.some((path) => workspace.isSecret(path) || (outgoing && workspace.holdsSecret(path))),
  };
};

export const fileAt = (part: Part, contract: Contract, site: Site): TouchedFile => {
  try {
    return site.folder === null ? elsewhere(part, contract) : onThisMachine(part, contract, site, site.folder);
  } catch {
    // Such as a loop of links. Where it leads cannot be told, so it may be anywhere.
    return { part, guardsOwn: true, runsLater: true, throughLink: true, secret: true };
  }
};
