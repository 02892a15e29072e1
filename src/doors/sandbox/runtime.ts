// The manager is never initialized. That would open the relay to every user on the host's loopback, and lift the
// sandbox's mounts at the first SIGINT.
import { generateCa, getDefaultWritePaths, SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { holds, type Layout } from "./layout.ts";

export { generateCa };

export const cannotStart = (why: string): SluicegateError =>
  new SluicegateError(
    "dependency/no-sandbox",
    `the sandbox cannot start, so the command did not run: ${why}`,
    "on Linux (x64 or arm64), install bubblewrap, socat and ripgrep (`apt-get install bubblewrap socat ripgrep`), and allow unprivileged user namespaces",
  );

export const requireSandbox = (): void => {
  if (process.platform !== "linux") throw cannotStart("it needs Linux");
  // With no filter for Unix sockets, the runtime only warns.
  const { errors, warnings } = SandboxManager.checkDependencies();
  const why = [...errors, ...warnings].join("; ");
  if (why) throw cannotStart(why);
};

/** The runtime makes these writable, unless they are hidden as credentials. */
const sharedFolders = (writable: readonly string[]): string[] => {
  const shared = getDefaultWritePaths().filter((path) => !["/dev", ...writable].some((each) => holds(each, path)));
  const needed = shared.find((path) => writable.some((each) => holds(path, each)));
  if (needed === undefined) return shared;
  const help = "work elsewhere, or list it under `sandbox.write`";
  throw new SluicegateError("policy/unsafe-setup", `the sandbox could write to all of ${needed}`, help);
};

/** Otherwise `apps/[id]` would be a pattern. */
const literal = (path: string): { path: string; literal: true } => ({ path, literal: true });

/** A line for `sh` that runs `command` in the sandbox. `folder` must not be writable there. */
export const wrap = async (command: string[], layout: Layout, folder: string): Promise<string> => {
  const files = sharedFolders(layout.writable).map((path) => ({ path, mode: "deny" as const }));
  const words = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const cwd = process.cwd();
  // The runtime puts device files at a list of names in the working folder, and `git add` fails on those.
  process.chdir(folder);
  try {
    return await SandboxManager.wrapWithSandbox(`exec ${words.join(" ")}`, "sh", {
      network: { allowedDomains: [], deniedDomains: [] },
      credentials: { files },
      filesystem: {
        denyRead: layout.hidden.map(literal),
        allowRead: layout.readable.map(literal),
        allowWrite: layout.writable.map(literal),
        denyWrite: layout.readOnly.map(literal),
      },
    });
  } catch (error) {
    throw cannotStart(messageOf(error));
  } finally {
    process.chdir(cwd);
  }
};

export const { cleanupAfterCommand } = SandboxManager;
