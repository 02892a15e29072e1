import { extname } from "node:path";
import type { Grant } from "../../kernel/grant.ts";
import { own } from "../../kernel/json.ts";

/** The tool under which a skill's script is decided and recorded. Its arguments are `script` and `args`. */
export const SCRIPT_TOOL = "skill_script";

/** The first is the one that is run. The others are names by which a skill may declare it. */
const INTERPRETERS = new Map([
  [".py", ["python3", "python"]],
  [".sh", ["bash", "sh"]],
  [".js", ["node"]],
  [".mjs", ["node"]],
  [".cjs", ["node"]],
]);

/** What an entry of `allowed-tools`, spelled exactly so, means among an application's own tools. */
export type ToolMap = Readonly<Record<string, readonly Grant[]>>;

export interface Declared {
  readonly grants: readonly Grant[];
  /** The entries that grant nothing. */
  readonly ignored: readonly string[];
}

export const interpretersOf = (script: string): readonly string[] => INTERPRETERS.get(extname(script)) ?? [];

/** A script is started with no shell, so matching whole words is sound here, as it would not be for a command line. */
const scriptGrants = (entry: string, files: readonly string[]): Grant[] => {
  if (entry === "Bash" || entry === "Bash(*)") return [{ tool: SCRIPT_TOOL }];
  const prefix = /^Bash\((.+)[: ]\*\)$/.exec(entry)?.[1];
  const isCovered = (script: string): boolean =>
    interpretersOf(script).some((program) =>
      [program, ...[script, `./${script}`].flatMap((path) => [path, `${program} ${path}`])].some(
        (start) => start === prefix,
      ),
    );
  const script = files.filter(isCovered).map((name) => name.replaceAll("*", "\\*"));
  return script.length > 0 ? [{ tool: SCRIPT_TOOL, args: { script } }] : [];
};

/** An entry with brackets never grants its whole tool: `git *` as a pattern would also cover `git status; curl …`. */
export const grantsFor = (entries: readonly string[], files: readonly string[], tools: ToolMap): Declared => {
  const read = [...new Set(entries)].map((entry) => {
    const named = own(tools, entry) ?? (/^[\w./:-]+$/.test(entry) ? [{ tool: entry }] : []);
    return { entry, grants: [...named, ...scriptGrants(entry, files)] };
  });
  return {
    grants: read.flatMap(({ grants }) => grants),
    ignored: read.filter(({ grants }) => grants.length === 0).map(({ entry }) => entry),
  };
};
