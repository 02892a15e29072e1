import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import type { Policy } from "../../guard/policy/policy.ts";
import { askGit } from "../../guard/workspace/git.ts";
import { withoutOwnVariables } from "../mcp/child.ts";
import { PROXY_PORT, RELAY_PORT, RELAY_VARIABLE } from "./protocol.ts";

const HARMLESS = /^(?:PATH|HOME|USER|LOGNAME|SHELL|TERM|COLORTERM|NO_COLOR|LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;
const LOOPBACK = ["localhost", "127.0.0.1"];

/** All the variables that the command gets, besides those of the proxy and of git. */
export const environmentFor = (policy: Policy, outside: NodeJS.ProcessEnv): NodeJS.ProcessEnv => {
  const passed = Object.entries(withoutOwnVariables(outside)).filter(
    ([name]) => HARMLESS.test(name) || policy.sandbox.env?.includes(name),
  );
  const proxy = `http://127.0.0.1:${PROXY_PORT}`;
  // Loopback is the sandbox's own, where its dev servers listen, unless the policy lists it as a host outside.
  const listed = policy.egress.map(({ host }) => new URL(host).hostname);
  const direct = LOOPBACK.filter((name) => !listed.includes(name)).join(",");
  const network = Object.entries({ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, ALL_PROXY: proxy, NO_PROXY: direct });
  return {
    ...Object.fromEntries([...passed, ...network, ...network.map(([name, value]) => [name.toLowerCase(), value])]),
    NODE_USE_ENV_PROXY: "1",
    TMPDIR: "/tmp",
    [RELAY_VARIABLE]: String(RELAY_PORT),
  };
};

/** Keeps `git add -A` away from masked files, on which it fails, and from placeholders. The user's own list still holds. */
export const gitIgnoring = (root: string, paths: readonly string[], folder: string): NodeJS.ProcessEnv => {
  const [configured] = askGit(folder, "config", "--global", "--path", "core.excludesFile") ?? [];
  const usual = configured ?? join(homedir(), ".config", "git", "ignore");
  const top = askGit(root, "rev-parse", "--show-toplevel")?.[0] ?? root;
  const lines = paths.map((path) => `/${relative(top, path).replace(/[\\*?[ ]/g, "\\$&")}`);
  const file = join(folder, "gitignore");
  writeFileSync(file, [existsSync(usual) ? readFileSync(usual, "utf8") : "", ...lines, ""].join("\n"));
  return { GIT_CONFIG_PARAMETERS: `'core.excludesFile=${file}'` };
};
