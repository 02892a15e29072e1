import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const HOOK_CLIENTS = ["claude-code", "cursor", "codex", "gemini"] as const;
export type HookClient = (typeof HOOK_CLIENTS)[number];

export const CLIENTS = [...HOOK_CLIENTS, "claude-desktop", "vscode", "windsurf", "zed", "opencode"] as const;
export type Client = (typeof CLIENTS)[number];

/** Where to look. Only `thisMachine` reads the process's own home and environment. */
export interface Machine {
  readonly home: string;
  /** The project's folder. */
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly platform: NodeJS.Platform;
  /** Stands in for "/" before folders such as /etc. */
  readonly root: string;
}

export const hasHooks = (client: string): client is HookClient => HOOK_CLIENTS.some((each) => each === client);

export const thisMachine = (): Machine => ({
  home: homedir(),
  cwd: process.cwd(),
  env: process.env,
  platform: process.platform,
  root: process.env.SLUICEGATE_SYSTEM_ROOT || "/",
});

export type Scope = "system" | "user" | "project";
type Holds = "servers" | "settings" | "both" | "skills";

const byPlatform = ({ platform }: Machine, linux: string, darwin: string, win32: string): string =>
  platform === "darwin" ? darwin : platform === "win32" ? win32 : linux;

const xdg = ({ env, home }: Machine): string => env.XDG_CONFIG_HOME || join(home, ".config");
const appData = ({ env, home }: Machine): string => env.APPDATA || join(home, "AppData", "Roaming");

const system = (machine: Machine, linux: string, darwin: string, win32: string): string =>
  join(machine.root, byPlatform(machine, `etc/${linux}`, `Library/Application Support/${darwin}`, win32));

const FOLDERS = {
  project: ["project", (m): string => m.cwd],
  home: ["user", (m): string => m.home],
  xdg: ["user", xdg],
  appData: ["user", appData],
  library: ["user", (m): string => join(m.home, "Library", "Application Support")],
  claude: ["user", (m): string => m.env.CLAUDE_CONFIG_DIR || join(m.home, ".claude")],
  claudeState: ["user", (m): string => m.env.CLAUDE_CONFIG_DIR || m.home],
  codex: ["user", (m): string => m.env.CODEX_HOME || join(m.home, ".codex")],
  gemini: ["user", (m): string => join(m.env.GEMINI_CLI_HOME || m.home, ".gemini")],
  opencodeFile: ["user", (m): string | undefined => m.env.OPENCODE_CONFIG || undefined],
  claudeSystem: ["system", (m): string => system(m, "claude-code", "ClaudeCode", "Program Files/ClaudeCode")],
  cursorSystem: ["system", (m): string => system(m, "cursor", "Cursor", "ProgramData/Cursor")],
  geminiSystem: ["system", (m): string => system(m, "gemini-cli", "GeminiCli", "ProgramData/gemini-cli")],
  opencodeSystem: ["system", (m): string => system(m, "opencode", "opencode", "ProgramData/opencode")],
  etc: ["system", (m): string => join(m.root, "etc")],
} as const satisfies Record<string, readonly [Scope, (machine: Machine) => string | undefined]>;

/** The user's own folder of a client, such as `~/.claude`. */
export const folderOfClient = (client: HookClient, machine: Machine): string =>
  client === "cursor"
    ? join(machine.home, ".cursor")
    : FOLDERS[client === "claude-code" ? "claude" : client][1](machine);

type Row = readonly [folder: keyof typeof FOLDERS, path: string, holds: Holds];

const inAppFolders = (path: string): Row[] =>
  (["xdg", "library", "appData"] as const).map((folder) => [folder, path, "servers"]);

/** Within a client, a later file overrides an earlier one. */
const LOCATIONS: Readonly<Record<Client, readonly Row[]>> = {
  "claude-code": [
    ["claudeState", ".claude.json", "servers"],
    ["project", ".mcp.json", "servers"],
    ["claudeSystem", "managed-mcp.json", "servers"],
    ["claude", "settings.json", "settings"],
    ["project", ".claude/settings.json", "settings"],
    ["project", ".claude/settings.local.json", "settings"],
    ["claudeSystem", "managed-settings.json", "settings"],
    ["claude", "skills", "skills"],
    ["project", ".claude/skills", "skills"],
  ],
  cursor: [
    ["home", ".cursor/mcp.json", "servers"],
    ["project", ".cursor/mcp.json", "servers"],
    ["home", ".cursor/hooks.json", "settings"],
    ["project", ".cursor/hooks.json", "settings"],
    ["cursorSystem", "hooks.json", "settings"],
    ["home", ".cursor/skills", "skills"],
    ["project", ".cursor/skills", "skills"],
    ["home", ".agents/skills", "skills"],
    ["project", ".agents/skills", "skills"],
  ],
  codex: [
    ["etc", "codex/config.toml", "both"],
    ["codex", "config.toml", "both"],
    ["codex", "hooks.json", "settings"],
    ["project", ".codex/config.toml", "both"],
    ["project", ".codex/hooks.json", "settings"],
    ["etc", "codex/managed_config.toml", "both"],
    ["etc", "codex/requirements.toml", "settings"],
    ["codex", "skills", "skills"],
    ["home", ".agents/skills", "skills"],
    ["project", ".codex/skills", "skills"],
    ["project", ".agents/skills", "skills"],
  ],
  gemini: [
    ["geminiSystem", "system-defaults.json", "both"],
    ["gemini", "settings.json", "both"],
    ["project", ".gemini/settings.json", "both"],
    ["geminiSystem", "settings.json", "both"],
    ["gemini", "skills", "skills"],
    ["project", ".gemini/skills", "skills"],
    ["home", ".agents/skills", "skills"],
    ["project", ".agents/skills", "skills"],
  ],
  "claude-desktop": inAppFolders("Claude/claude_desktop_config.json"),
  vscode: [
    ...inAppFolders("Code/User/mcp.json"),
    ["project", ".vscode/mcp.json", "servers"],
    ["home", ".copilot/skills", "skills"],
    ["project", ".github/skills", "skills"],
  ],
  windsurf: [
    ["home", ".codeium/mcp_config.json", "servers"],
    ["home", ".codeium/windsurf/mcp_config.json", "servers"],
    ["xdg", "devin/mcp_config.json", "servers"],
    ["home", ".codeium/windsurf/skills", "skills"],
    ["project", ".windsurf/skills", "skills"],
  ],
  zed: [
    ["xdg", "zed/settings.json", "servers"],
    ["appData", "Zed/settings.json", "servers"],
    ["project", ".zed/settings.json", "servers"],
  ],
  opencode: [
    ["xdg", "opencode/opencode.json", "servers"],
    ["xdg", "opencode/opencode.jsonc", "servers"],
    ["opencodeFile", "", "servers"],
    ["project", "opencode.json", "servers"],
    ["project", "opencode.jsonc", "servers"],
    ["opencodeSystem", "opencode.json", "servers"],
    ["opencodeSystem", "opencode.jsonc", "servers"],
    ["xdg", "opencode/skills", "skills"],
    ["project", ".opencode/skills", "skills"],
  ],
};

export interface Location {
  readonly path: string;
  readonly scope: Scope;
  readonly holds: Holds;
}

export const holdsServers = ({ holds }: Location): boolean => holds === "servers" || holds === "both";
export const holdsSettings = ({ holds }: Location): boolean => holds === "settings" || holds === "both";

/** Every place, existing or not. A project in the home folder names some twice, and those count as the project's. */
export const locationsOf = (client: Client, machine: Machine): Location[] => {
  const all = LOCATIONS[client].flatMap(([name, path, holds]): Location[] => {
    const [scope, find] = FOLDERS[name];
    const folder = find(machine);
    return folder === undefined ? [] : [{ path: resolve(machine.cwd, folder, path), scope, holds }];
  });
  return [...new Map(all.map((each) => [each.path, each])).values()];
};

/** The ends of the paths by which a client's file is known when it lies somewhere else. */
export const namesOf = (client: Client): string[] =>
  LOCATIONS[client].flatMap(([folder, path, holds]) =>
    holds !== "skills" && (path.includes("/") || folder === "project" || folder === "claudeState") ? [path] : [],
  );

/** Every file, existing or not, in which a client's hooks can be set or switched off. */
export const settingsFilesOf = (client: Client, machine: Machine): string[] =>
  locationsOf(client, machine)
    .filter(holdsSettings)
    .map(({ path }) => path);
