import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Policy } from "../../guard/policy/policy.ts";
import { askGit } from "../../guard/workspace/git.ts";
import type { GitSetting } from "../egress/git/settings.ts";
import { withoutOwnVariables } from "../mcp/child.ts";
import { passedVariables } from "./toolchains/variables.ts";

/** Clients set these for the programs that they start, and Claude Code's own `rg` needs its path. */
const FROM_CLIENTS = /^(?:GH_PROMPT_DISABLED|AI_AGENT|CLAUDECODE|CLAUDE_CODE_EXECPATH|CODEX_CI|GEMINI_CLI)$/;
const LOOPBACK = ["localhost", "127.0.0.1"];

/** Those of a command's variables that it keeps. */
export const keptVariables = ({ sandbox }: Policy, outside: NodeJS.ProcessEnv): NodeJS.ProcessEnv => {
  const all = Object.entries(withoutOwnVariables(outside));
  const listed = all.filter(([name]) => FROM_CLIENTS.test(name) || sandbox.env?.includes(name));
  return { ...passedVariables(outside), ...Object.fromEntries(listed) };
};

export const proxyVariables = (policy: Policy, proxy: string): NodeJS.ProcessEnv => {
  // Loopback is the sandbox's own. Where the policy lists a port outside too, the proxy tells the two apart.
  const listed = [...policy.egress.map(({ host }) => host), policy.repository?.url ?? ""].flatMap((address) =>
    URL.canParse(address) ? new URL(address).hostname : [],
  );
  const direct = LOOPBACK.filter((name) => !listed.includes(name)).join(",");
  const network = Object.entries({ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, ALL_PROXY: proxy, NO_PROXY: direct });
  return {
    ...Object.fromEntries([...network, ...network.map(([name, value]) => [name.toLowerCase(), value])]),
    NODE_USE_ENV_PROXY: "1",
  };
};

/** Git's settings are read-only, so the keeper records a branch's upstream for it. Logins are the proxy's job. */
export const WITH_READ_ONLY_CONFIG: GitSetting[] = [
  ["branch.autoSetupMerge", "false"],
  ["credential.helper", ""],
];

/** Keeps `git add -A` away from stand-ins, placeholders and the like. The user's own list still holds. */
export const gitIgnoring = (top: string, home: string, paths: readonly string[], folder: string): GitSetting[] => {
  const [configured] = askGit(folder, "config", "--global", "--path", "core.excludesFile") ?? [];
  const usual = configured ?? join(home, ".config", "git", "ignore");
  const lines = paths.map((path) => `/${relative(top, path).replace(/[\\*?[ ]/g, "\\$&")}`);
  const file = join(folder, "gitignore");
  writeFileSync(
    file,
    [existsSync(usual) ? readFileSync(usual, "utf8") : "", ...lines, "quarantined-*.txt", ""].join("\n"),
  );
  return [["core.excludesFile", file]];
};
