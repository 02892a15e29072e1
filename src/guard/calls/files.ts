import type { Part } from "../../kernel/call.ts";
import { type Contract, changesState } from "../../kernel/contract.ts";
import type { FileFact } from "../../kernel/facts.ts";
import { isSecretFile } from "../secrets/files.ts";
import { runsLaterByName } from "../workspace/runs-later.ts";
import { placesOf, readingsOf } from "../workspace/spellings.ts";
import type { Workspace } from "../workspace/workspace.ts";

const NAMES_A_FILE = /^(?:(?:file_?)?paths?|filename|source|destination)$/i;

export interface TouchedFile extends FileFact {
  readonly secret: boolean;
}

/** Where a contract gives no kind, an argument's name or a `file:` address says that it is a path. */
export const isPath = ({ kind, argument, value }: Part): boolean =>
  typeof value === "string" &&
  value !== "" &&
  (kind === "path" ||
    (kind === undefined && NAMES_A_FILE.test(argument)) ||
    ((kind === "url" || argument === "uri") && /^\s*file:/i.test(value)));

/** A message's content is sent as it is. Any other path in a call that changes something may be what it changes. */
const mayChange = ({ role }: Part, { effect }: Contract): boolean =>
  changesState(effect) && !(effect === "send" && role === "content");

const elsewhere = (part: Part, contract: Contract): TouchedFile => {
  const paths = readingsOf(String(part.value));
  const runsLater = mayChange(part, contract) && paths.some(runsLaterByName);
  return { part, guardsOwn: false, runsLater, throughLink: false, secret: paths.some(isSecretFile) };
};

const onThisMachine = (part: Part, contract: Contract, workspace: Workspace, folder: string): TouchedFile => {
  // Many servers start a relative path at the project that they were given, wherever they run.
  const places = readingsOf(String(part.value)).flatMap((path) =>
    [...new Set([folder, workspace.root])].map((each) => placesOf(path, each)),
  );
  const written = [...new Set(places.map((place) => place.written))];
  const real = [...new Set(places.flatMap((place) => place.real))].filter((path) => !written.includes(path));
  const all = [...written, ...real];
  const changes = mayChange(part, contract);
  const isGuardsOwn = (path: string): boolean =>
    workspace.isInStateFolder(path) ||
    (changes && workspace.isGuardsOwn(path)) ||
    (contract.effect === "irreversible" && workspace.guardsFileBelow(path) !== undefined);
  const anyRunsLater = (paths: string[]): boolean => changes && paths.some((path) => workspace.runsLater(path));
  const asWritten = anyRunsLater(written);
  return {
    part,
    guardsOwn: all.some(isGuardsOwn),
    runsLater: asWritten || anyRunsLater(real),
    throughLink: !asWritten,
    secret: all.some((path) => workspace.isSecret(path)),
  };
};

/** What a path leads to. A tool on another machine has no `folder`, and only the names in its paths can be judged. */
export const fileAt = (part: Part, contract: Contract, workspace: Workspace, folder: string | null): TouchedFile => {
  try {
    return folder === null ? elsewhere(part, contract) : onThisMachine(part, contract, workspace, folder);
  } catch {
    // Such as a loop of links. Where it leads cannot be told, so it may be anywhere.
    return { part, guardsOwn: true, runsLater: true, throughLink: true, secret: true };
  }
};
