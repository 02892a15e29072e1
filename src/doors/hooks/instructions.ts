import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { folderOfClient, type HookClient, type Machine } from "../../guard/workspace/client-files.ts";
import { askGit } from "../../guard/workspace/git.ts";
import { within } from "../../guard/workspace/real-place.ts";
import { filesBelow } from "./files-below.ts";
import { memoryFolders } from "./own-files.ts";

// A client puts these before the model with no tool call, so no hook sees their text.

interface Loaded {
  /** Files that it loads whole, from any folder of the project or above it. */
  readonly files: readonly string[];
  /** Folders of which it loads at least a summary of each file. */
  readonly folders: readonly string[];
  /** Either kind, in the client's own folder. */
  readonly own: readonly string[];
}

const LOADED: Readonly<Record<HookClient, Loaded>> = {
  "claude-code": {
    files: ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"],
    folders: ["rules", "skills", "commands", "agents", "output-styles"].map((name) => `.claude/${name}`),
    own: ["CLAUDE.md", "rules", "commands", "agents", "plugins/installed_plugins.json"],
  },
  codex: {
    files: ["AGENTS.md", "AGENTS.override.md"],
    folders: [".agents/skills", ".codex/skills"],
    own: ["AGENTS.md", "AGENTS.override.md", "memories"],
  },
  gemini: {
    files: ["GEMINI.md", "AGENTS.md", ".gemini/GEMINI.md", ".gemini/system.md"],
    folders: [".agents/skills", ".gemini/skills", ".gemini/agents", ".gemini/commands"],
    own: ["GEMINI.md", "agents", "extensions"],
  },
  cursor: {
    files: ["AGENTS.md", "CLAUDE.md", ".cursorrules"],
    folders: [
      ".cursor/rules",
      ".cursor/skills",
      ".cursor/commands",
      ".cursor/agents",
      ".agents/skills",
      ".claude/skills",
      ".codex/skills",
    ],
    own: ["rules"],
  },
};

const LARGEST_READ = 1_000_000;
const MOST_IMPORTS = 200;

const statsOf = (path: string): ReturnType<typeof statSync> => {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
};
const isFile = (path: string): boolean => statsOf(path)?.isFile() === true;

/** The paths that a text mentions with "@". */
export const mentionsIn = (text: string): string[] =>
  [...text.matchAll(/(?:^|\s)@(?:"([^"]+)"|(\S+))/g)].map(([, quoted, bare]) =>
    (quoted ?? bare ?? "").replace(/#L?\d.*$|[.,;:!?)]+$/, ""),
  );

/** Those of the files that exist, and all that they pull in with "@". A mention of `.env` shows it to the model. */
export const withImports = (files: readonly string[], cwd: string): string[] => {
  const found = new Set(files.filter(isFile));
  for (const file of found) {
    const text =
      found.size < MOST_IMPORTS && Number(statsOf(file)?.size) < LARGEST_READ ? readFileSync(file, "utf8") : "";
    const mentions = mentionsIn(text).map((mention) => mention.replace(/^~(?=\/)/, homedir));
    for (const path of mentions.flatMap((each) => [resolve(dirname(file), each), resolve(cwd, each)]))
      if (isFile(path)) found.add(path);
  }
  return [...found];
};

const andAbove = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...andAbove(dirname(folder))];

/** What the client loads once a tool has touched this path. */
export const loadedFor = (client: HookClient, root: string, path: string): string[] => {
  const folders = andAbove(path).filter((folder) => folder !== root && within(root, folder));
  return withImports(
    folders.flatMap((folder) => LOADED[client].files.map((name) => join(folder, name))),
    root,
  );
};

/** What the client has loaded when a session starts in `cwd`. */
export const loadedAtStart = (client: HookClient, machine: Machine, cwd: string, transcript?: string): string[] => {
  const { files, folders, own } = LOADED[client];
  const places = [
    ...[...andAbove(cwd), machine.home].flatMap((folder) => [...files, ...folders].map((name) => join(folder, name))),
    ...own.map((name) => join(folderOfClient(client, machine), name)),
    ...memoryFolders(client, machine, transcript),
  ];
  const found = places.flatMap((place) => [place, ...filesBelow(place)]);
  // A skill or a command may be a link to a folder. Until it is used, only its summary is loaded.
  const whole = found.filter((path) => !/[/\\](?:skills|commands|extensions)[/\\]/.test(path));
  return [...withImports(whole, cwd), ...found.filter((path) => !whole.includes(path)).slice(0, 1)];
};

/** One of the project's own instruction files further down. A copied library's count once a tool touches its folder. */
export const loadedBelow = (client: HookClient, root: string): string | undefined => {
  const { files, folders } = LOADED[client];
  const all =
    askGit(root, "ls-files", "-co", "--exclude-standard") ?? filesBelow(root).map((path) => relative(root, path));
  const found = all
    .filter((path) => !/(?:^|\/)(?:vendor|node_modules)\//.test(path))
    .find((path) => files.includes(basename(path)) || folders.some((folder) => `/${path}`.includes(`/${folder}/`)));
  return found && join(root, found);
};

/** The files of one of Claude Code's skills or slash commands. */
export const filesOfSkill = (machine: Machine, cwd: string, name: string): string[] =>
  withImports(
    [...andAbove(cwd).map((folder) => join(folder, ".claude")), folderOfClient("claude-code", machine)].flatMap(
      (folder) => [
        join(folder, "commands", `${name.replaceAll(":", "/")}.md`),
        join(folder, "skills", name, "SKILL.md"),
      ],
    ),
    cwd,
  );
