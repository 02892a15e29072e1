import { existsSync } from "node:fs";
import { join } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { type Document, isProblem, parseDocument, readDocument } from "../../doors/hooks/settings/document.ts";
import { LAYOUTS } from "../../doors/hooks/settings/hook-layout.ts";
import { ownGateway, type Program } from "../../doors/hooks/settings/own-commands.ts";
import { type ServerEntry, serverEntries, shapeProblems } from "../../doors/hooks/settings/servers.ts";
import type { Problem } from "../../doors/hooks/settings/setup.ts";
import type { Client, HookClient, Machine } from "../../guard/workspace/client-files.ts";
import { hasHooks, type Location, locationsOf } from "../../guard/workspace/client-files.ts";
import { withHooks, withoutHooks } from "./hooks.ts";
import { originalFrom, receiptFor } from "./receipts.ts";
import { withoutRoute, withRoute } from "./route.ts";
import { installedGateway, unwrapped, wrapped } from "./wrap.ts";

export interface Job {
  /** Its `cwd` is the policy's folder. */
  readonly machine: Machine;
  readonly program: Program;
  readonly policy: string;
  readonly stateFolder: string;
  readonly hasSandbox: () => boolean;
}

/** A text that is undefined is a file that does not exist. */
export interface Edit {
  readonly client: Client;
  readonly file: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
  /** What taking the edit out would leave, where that is not quite `before`. */
  readonly undone?: string | undefined;
}

export interface Plan {
  readonly edits: readonly Edit[];
  readonly notCovered: readonly { readonly client: Client; readonly server?: string; readonly why: string }[];
  /** Files that are left alone because they are broken. */
  readonly problems: readonly Problem[];
}

type Part = Partial<Plan>;

const together = (parts: readonly Part[]): Plan => ({
  edits: parts.flatMap(({ edits = [] }) => edits).filter(({ before, after }) => before !== after),
  notCovered: parts.flatMap(({ notCovered = [] }) => notCovered),
  problems: parts.flatMap(({ problems = [] }) => problems),
});

const reparsed = (file: string, text: string): Document => {
  const read = parseDocument(file, text);
  if (isProblem(read))
    throw new SluicegateError("input/cannot-edit", "the edit would break it", "make the change by hand");
  return read;
};

const planFor = (client: Client, file: string, work: (document: Document | undefined) => Part): Part => {
  const read = readDocument(file);
  if (read && isProblem(read)) return { problems: [read] };
  const problems = read && !hasHooks(client) ? shapeProblems(read, client) : [];
  if (problems.length > 0) return { problems };
  try {
    const plan = work(read);
    for (const { after = "" } of plan.edits ?? []) reparsed(file, after);
    return plan;
  } catch (error) {
    if (!(error instanceof SluicegateError)) throw error;
    const [cause = ""] = error.message.split("\n");
    const place = read?.placeOf(cause.split(" ")[0]?.split(".") ?? []) ?? { file, line: 1 };
    return { problems: [{ place, cause }] };
  }
};

const hookFile = (client: HookClient, { machine }: Job): string => join(machine.cwd, LAYOUTS[client].file);

const serverFiles = (client: Client, { machine }: Job): Location[] =>
  locationsOf(client, machine).filter(({ holds, path }) => holds === "servers" && existsSync(path));

/** A file of the user's is shared between projects, and the gateways of another that still exists are not ours. */
const isOurs = (policy: string, { scope }: Location, job: Job): boolean =>
  scope === "project" || policy === job.policy || !existsSync(policy);

const withoutGateways = (document: Document, client: Client, location: Location, job: Job): string =>
  serverEntries(document, client).reduce((text, entry) => {
    const gateway = installedGateway(entry, client);
    return gateway && isOurs(gateway.policy, location, job) ? unwrapped(text, entry, gateway) : text;
  }, document.text);

const obstacle = ({ words, url }: ServerEntry, location: Location): string | undefined => {
  const [program, ...args] = words;
  if (url !== undefined) return "it is remote; wrap it by hand in `sluicegate gateway --url`";
  if (program === undefined) return "it has no command here";
  if (location.scope === "system") return "an administrator's file sets it";
  const isWholeLine = args.length === 0 && /^[^\\/]*\s/.test(program);
  return isWholeLine ? "its command holds its arguments too; move them to args" : undefined;
};

const installGateways = (document: Document, client: Client, location: Location, job: Job): Part => {
  // Starting from the bare servers brings gateways up to date after Node or the project has moved.
  const bare = reparsed(document.file, withoutGateways(document, client, location, job));
  const notCovered: Plan["notCovered"][number][] = [];
  let after = bare.text;
  for (const entry of serverEntries(bare, client)) {
    const other = ownGateway(entry.words)?.policy;
    const why = other === undefined ? obstacle(entry, location) : `it has a gateway under another policy, ${other}`;
    if (why === undefined) after = wrapped(after, entry, client, job.program, job.policy);
    else if (other !== job.policy) notCovered.push({ client, server: entry.name, why });
  }
  const wordsIn = (each: Document): string => JSON.stringify(serverEntries(each, client).map(({ words }) => words));
  const edited = reparsed(document.file, after);
  if (wordsIn(edited) === wordsIn(document)) return { notCovered };
  const undone = withoutGateways(edited, client, location, job);
  const needsReceipt = bare.text === document.text && undone !== document.text;
  const edit = { client, file: document.file, before: document.text, after, undone: needsReceipt ? undone : undefined };
  return { edits: [edit], notCovered };
};

const withoutOurs = (text: string, client: HookClient, job: Job): string | undefined =>
  withoutHooks(withoutRoute(text, { ...job, client, file: hookFile(client, job) }), client);

const installHooks = (client: HookClient, file: string, before: string | undefined, job: Job): Part => {
  const after = withRoute(withHooks(before ?? "", client, job.program, job.policy), { ...job, client, file });
  const undone = withoutOurs(after, client, job);
  const needsReceipt = before !== undefined && undone !== before && withoutOurs(before, client, job) === before;
  return { edits: [{ client, file, before, after, undone: needsReceipt ? (undone ?? "") : undefined }] };
};

const install = (client: Client, job: Job): Part[] => {
  if (hasHooks(client)) {
    const file = hookFile(client, job);
    return [planFor(client, file, (document) => installHooks(client, file, document?.text, job))];
  }
  const parts = serverFiles(client, job).map((location) =>
    planFor(client, location.path, (read) => (read ? installGateways(read, client, location, job) : {})),
  );
  return parts.length > 0 ? parts : [{ notCovered: [{ client, why: "no file of its servers was found" }] }];
};

export const planInstall = (clients: readonly Client[], job: Job): Plan =>
  together(clients.flatMap((client) => install(client, job)));

export const planUninstall = (clients: readonly Client[], job: Job): Plan => {
  const undo = (client: Client, file: string, without: (document: Document) => string | undefined): Part =>
    planFor(client, file, (document) => {
      if (!document) return {};
      const undone = without(document);
      const after = originalFrom(receiptFor(job.stateFolder, file, document.text), undone ?? "") ?? undone;
      return { edits: [{ client, file, before: document.text, after }] };
    });
  return together(
    clients.flatMap((client) =>
      hasHooks(client)
        ? [undo(client, hookFile(client, job), ({ text }) => withoutOurs(text, client, job))]
        : serverFiles(client, job)
            .filter(({ scope }) => scope !== "system")
            .map((each) => undo(client, each.path, (document) => withoutGateways(document, client, each, job))),
    ),
  );
};
