// The runtime's manager is passed over for its Linux layer: it would start proxies of its own, make shared folders
// writable, drop paths that look like patterns, and carry on with no filter for Unix sockets.
import {
  checkLinuxDependencies,
  cleanupBwrapMountPoints,
  wrapCommandWithSandboxLinux,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import type { Layout } from "./layout.ts";

export interface Ways {
  /** Private, and not writable from inside. */
  readonly folder: string;
  readonly proxy: string;
  readonly relay: string;
}

export const cannotStart = (why: string): SluicegateError =>
  new SluicegateError(
    "dependency/no-sandbox",
    `the sandbox cannot start, so the command did not run: ${why}`,
    "on Linux (x64 or arm64), install bubblewrap, socat and ripgrep (`apt-get install bubblewrap socat ripgrep`), and allow unprivileged user namespaces",
  );

export const requireSandbox = (): void => {
  if (process.platform !== "linux") throw cannotStart("it needs Linux");
  const { errors, warnings } = checkLinuxDependencies();
  if (errors.length + warnings.length > 0) throw cannotStart([...errors, ...warnings].join("; "));
};

/** A line for `sh` that runs `command` in the sandbox. */
export const wrap = async (command: string[], layout: Layout, { folder, proxy, relay }: Ways): Promise<string> => {
  const cwd = process.cwd();
  // The runtime puts device files at a list of names in the working folder, and `git add` fails on those.
  process.chdir(folder);
  try {
    return await wrapCommandWithSandboxLinux({
      command: `exec ${quote(command)}`,
      binShell: "sh",
      needsNetworkRestriction: true,
      httpSocketPath: proxy,
      socksSocketPath: relay,
      readConfig: { denyOnly: [...layout.hidden], allowWithinDeny: [...layout.readable, folder] },
      writeConfig: { allowOnly: [...layout.writable], denyWithinAllow: [...layout.readOnly] },
    });
  } catch (error) {
    throw cannotStart(messageOf(error));
  } finally {
    process.chdir(cwd);
  }
};

export const cleanUpRuntime = (): void => cleanupBwrapMountPoints({ force: true });
