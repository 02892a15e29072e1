import { resolve } from "node:path";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import type { Launch } from "../../guard/policy/identity.ts";
import { launchOfPin, lockedAs, readLock } from "../../guard/policy/lock.ts";
import { lockFileIn } from "../../guard/policy/lock-file.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import { colour, confirm, EXIT, type ExitCode, print, printJson } from "../terminal.ts";
import { reviewArtifact } from "./pin-artifact.ts";
import type { Review } from "./pin-review.ts";
import { reviewServer } from "./pin-server.ts";

export interface Target {
  readonly kind: "server" | "skill" | "model";
  readonly name: string;
  review(): Promise<Review>;
}

export const serverTarget = (policy: Policy, launch: Launch, headersFrom?: readonly string[]): Target => {
  const locked = lockedAs(launch);
  return {
    kind: "server",
    name: "url" in locked ? locked.url : locked.command.join(" "),
    review: (): Promise<Review> => reviewServer(policy, launch, headersFrom),
  };
};

type Asking = { readonly yes?: boolean; readonly json?: boolean };

/** In a cloned repository the lock is a stranger's, and checking a server runs its command or calls its address. */
const requireLeaveToStart = async (targets: readonly Target[], { yes, json }: Asking): Promise<void> => {
  const servers = targets.map(({ name }) => `  ${printable(name)}`);
  if (yes || servers.length === 0) return;
  const listed = ["checking the lock would start or call these servers:", ...servers].join("\n");
  const canAsk = !json && process.stdin.isTTY && process.stdout.isTTY;
  if (canAsk) print(listed);
  if (canAsk && (await confirm("Do you trust them?"))) return;
  const problem = canAsk ? "nothing was checked" : listed;
  throw new SluicegateError("approval/needs-person", problem, "if you trust the lock, add --yes");
};

export const allPinned = async (policy: Policy, flags: Asking): Promise<Target[]> => {
  const lock = readLock(policy.project);
  const artifacts = (["skill", "model"] as const).flatMap((kind) =>
    (lock[`${kind}s`] ?? []).map(({ path: name }): Target => {
      const root = resolve(policy.project, name);
      return { kind, name, review: (): Promise<Review> => reviewArtifact(policy, kind, root) };
    }),
  );
  const servers = lock.servers.map((pinned) => serverTarget(policy, launchOfPin(pinned)));
  await requireLeaveToStart(servers, flags);
  if (artifacts.length + servers.length > 0) return [...artifacts, ...servers];
  const problem = `no server, skill or model is pinned in ${printable(lockFileIn(policy.project))}`;
  throw new SluicegateError("lock/not-pinned", problem, "run `sluicegate pin`, and commit the lock");
};

/** What is gone or cannot be read is not as it was pinned, so that too is drift. */
export const check = async (targets: readonly Target[], json: boolean): Promise<ExitCode> => {
  const items: { kind: string; name: string; drift: readonly string[] }[] = [];
  for (const { kind, name, review } of targets) {
    const drift = await review().then(
      (found) => found.drift,
      (error: unknown) => [messageOf(error).split("\n")[0] ?? ""],
    );
    items.push({ kind, name, drift });
    if (json) continue;
    const state = drift.length === 0 ? colour.green("same ") : colour.red("drift");
    print(`${state} ${kind} ${printable(name)}`, ...drift.map((line) => `        ${printable(line)}`));
  }
  const drifted = items.filter(({ drift }) => drift.length > 0).length;
  if (json) printJson({ pinned: drifted === 0, items });
  else if (drifted > 0) print("", `${plural(drifted, "item")} not as pinned. Review each with \`sluicegate pin\`.`);
  return drifted === 0 ? EXIT.fine : EXIT.findings;
};
