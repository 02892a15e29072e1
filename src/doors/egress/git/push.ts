import { createHash } from "node:crypto";
import { DAY_MS } from "../../../base/durations.ts";
import { printable } from "../../../base/printable.ts";
import type { Passage } from "../decision.ts";
import type { Programs } from "../programs.ts";
import type { Spool } from "../spool.ts";
import { ciChangesIn, descendsFrom } from "./changes.ts";
import { Objects, unlessUnreadable } from "./objects.ts";
import type { Advertised, Push, Update } from "./packets.ts";

const MOST_NAMED = 8;
const NAME_LENGTH = 80;
const CI_YES = { lastsMs: 30 * DAY_MS, inWords: "these CI files, exactly as they are now" };
const USUAL_DEFAULTS = ["refs/heads/main", "refs/heads/master"];

const quoted = (name: string): string => printable(JSON.stringify(name), NAME_LENGTH);

const named = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMED).map(quoted).join(", ") +
  (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");

const digestOf = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");

export interface PushToJudge {
  readonly passage: Passage;
  readonly push: Push;
  readonly body: Spool;
  /** What the remote itself says that it has. Undefined if it did not say. */
  readonly remote: Advertised | undefined;
  readonly workspace: string;
  readonly signal: AbortSignal;
}

/** What an update does beyond pushing a branch, if anything. */
const beyondABranch = async (objects: Objects, update: Update, remote?: Advertised): Promise<string[]> => {
  const { ref, to } = update;
  if (!ref.startsWith("refs/heads/")) return [`${to ? "push" : "delete"} ${quoted(ref)}, which is not a branch`];
  const defaults = remote?.defaultBranch ? [remote.defaultBranch] : USUAL_DEFAULTS;
  if (remote && !defaults.some((each) => each.toLowerCase() === ref.toLowerCase())) return [];
  const what = remote ? `the default branch, ${quoted(ref)}` : `${quoted(ref)}, which may be the default branch`;
  if (to === undefined) return [`delete ${what}`];
  for (const before of new Set([remote?.branches.get(ref), update.from]))
    if (before && !(await descendsFrom(objects, to, before))) return [`force-push ${what}`];
  return [];
};

/** The question that a push needs because of what it holds, beside the decision that any write gets. */
export const questionAbout = (programs: Programs, given: PushToJudge): Promise<Passage | undefined> => {
  const { passage, push, body, remote, workspace, signal } = given;
  const { updates, options, packAt } = push;
  const hash = updates.some(({ from, to }) => (to ?? from)?.length === 64) ? "sha256" : "sha1";
  const pack = body.size > packAt ? body.stream(packAt) : undefined;
  const isRecorded = passage.kind === "repository-write";
  return Objects.of(programs, { pack, hash, workspace, signal }, async (objects) => {
    // An option can merge a request, or set a variable for CI.
    const deeds = isRecorded && options.length > 0 ? [`push with the options ${named(options)}`] : [];
    const changed = new Map<string, Set<string>>();
    for (const update of updates) {
      if (isRecorded) deeds.push(...(await beyondABranch(objects, update, remote)));
      if (update.to === undefined) continue;
      const first = [update.ref, remote?.defaultBranch ?? ""].flatMap((ref) => remote?.branches.get(ref) ?? []);
      // What another branch holds may be unreviewed, or long mended, and the default branch often gets more secrets.
      const isDefault = update.ref === remote?.defaultBranch && first.length > 0;
      const tips = isDefault ? first : [...first, ...(remote?.branches.values() ?? [])];
      const changes = await unlessUnreadable(ciChangesIn(objects, update.to, tips));
      if (changes === undefined) deeds.push(`push ${quoted(update.ref)}, whose CI files could not be checked`);
      for (const [path, value] of changes ?? []) changed.set(path, (changed.get(path) ?? new Set()).add(value));
    }
    const paths = [...changed.keys()].sort();
    const ci =
      paths.length > 0 ? [`push changed CI files, which will run with the repository's secrets: ${named(paths)}`] : [];
    const question = {
      ...passage,
      kind: "each-time",
      what: [...deeds.slice(0, MOST_NAMED), ...ci].join("; "),
    } as const;
    if (deeds.length > 0) return { ...question, digest: digestOf([updates, options]), covers: undefined };
    const key = digestOf([passage.url, paths.map((path) => [path, [...(changed.get(path) ?? [])].sort()])]);
    return ci.length > 0 ? { ...question, covers: { ...CI_YES, key } } : undefined;
  });
};
