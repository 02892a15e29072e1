import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { openGuard } from "../../guard/guard.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { thisMachine } from "../../guard/workspace/client-files.ts";
import { hooksFolderOf } from "../../guard/workspace/git.ts";
import { searchPathOutside } from "../../guard/workspace/real-place.ts";
import { gitVariables } from "../egress/git/settings.ts";
import { startEgress } from "../egress/proxy.ts";
import { prepareSweep } from "./afterwards.ts";
import { runWrapped } from "./child.ts";
import { environmentFor, gitIgnoring } from "./environment.ts";
import { holds, layoutFor } from "./layout.ts";
import { neededFor } from "./needs.ts";
import { trustOnlyThisRepository, watchForReplacement } from "./outside.ts";
import { holdPlaces, reservedFilesIn } from "./placeholders.ts";
import { type Ending, PROXY_PORT, RELAY_PORT } from "./protocol.ts";
import { createRelay } from "./relay.ts";
import { cleanupAfterCommand, requireSandbox, wrap } from "./runtime.ts";
import { toolchainsFor } from "./toolchains.ts";

const SUPERVISOR = fileURLToPath(new URL("./supervisor.js", import.meta.url));

export interface RunOptions {
  readonly command: readonly string[];
  readonly policy: string;
  readonly conversation?: string | undefined;
  readonly warn: (text: string) => void;
}

/** With no terminal there is no one to answer, so a question is kept and its request is refused at once. */
const isAttended = (env: NodeJS.ProcessEnv): boolean => process.stderr.isTTY && !env.CI;

const start = async (
  { command, warn, ...options }: RunOptions,
  later: (undo: () => unknown) => void,
): Promise<Ending> => {
  const policy = loadPolicy(options.policy);
  const root = policy.project;
  const policyFile = join(root, basename(options.policy));
  const env = { ...process.env };
  const machine = { ...thisMachine(), env, cwd: root };
  const toolchains = toolchainsFor(policy, machine);
  const needed = [...neededFor(command[0] ?? "", machine), ...toolchains.readable.filter(existsSync)];
  const own = layoutFor(policy, policyFile, machine, needed);
  const layout = { ...own, writable: [...own.writable, ...toolchains.writable] };
  // This process starts programs outside the sandbox, so it must find none that could be written from inside.
  process.env.PATH = searchPathOutside(layout.writable);
  requireSandbox();
  trustOnlyThisRepository(root);

  const guard = await openGuard(policy);
  later(() => guard.close());
  // The command reads the workspace with no call to the guard.
  const conversation = await guard.conversation({ id: options.conversation, wholeContext: false });
  const holdMs = isAttended(env) ? undefined : 0;
  const egress = await startEgress({ guard, conversation, env, notify: warn, holdMs, writable: layout.writable });
  later(() => egress.close());

  // Not under TMPDIR, which may be writable from inside.
  const folder = realpathSync(mkdtempSync("/tmp/sluicegate-"));
  later(() => rmSync(folder, { recursive: true, force: true }));

  const placeholders = holdPlaces(root, layout.reserved);
  later(placeholders.release);
  const masked = layout.hidden.filter((path) => holds(root, path));
  const watch = watchForReplacement([policyFile, ...reservedFilesIn(root).keys(), ...layout.reserved, ...masked]);
  later(watch.close);

  const certificates = [egress.caFile];
  const readOnly = [...layout.readOnly, ...certificates, ...hooksFolderOf(root).filter(existsSync)];
  const mounts = { ...layout, readable: [...layout.readable, ...certificates, folder], readOnly };
  const line = await wrap([process.execPath, SUPERVISOR], mounts, folder);
  later(prepareSweep(root, mounts, warn));
  later(cleanupAfterCommand);
  const inside = {
    ...environmentFor(policy, env),
    ...gitIgnoring(root, [...masked, ...placeholders.paths], folder),
    ...toolchains.environment,
    ...egress.environment,
    ...gitVariables(egress.gitConfig),
  };
  const relay = createRelay({ policy: policyFile, machine, containedIn: conversation.id, warn });
  const servers = { [PROXY_PORT]: createServer({ allowHalfOpen: true }, egress.accept), [RELAY_PORT]: relay };
  return runWrapped(line, { command, cwd: process.cwd(), env: inside }, servers, watch.signal);
};

/** Runs a command in the sandbox, on this process's stdio. It changes this process's environment, so call it once. */
export const runSandboxed = async (options: RunOptions): Promise<Ending> => {
  const undoing: (() => unknown)[] = [];
  try {
    return await start(options, (undo) => undoing.unshift(undo));
  } finally {
    for (const undo of undoing) await undo();
  }
};
