import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { gitCommandOf, readScript } from "../../src/assurance/forecast/commands.ts";
import { editedBy } from "../../src/assurance/forecast/hook-causes.ts";
import { type Transcript, textOf } from "../../src/assurance/transcripts/transcript.ts";
import { within } from "../../src/guard/workspace/real-place.ts";

/**
 * The corpus lists no files outside the workspace. A path in the home folder that a successful call named did exist, and
 * a folder in which git ran was a repository.
 */
export const buildNeighbours = ({ cwd: root, events }: Transcript, home: string): void => {
  const make = (path: string, isFolder: boolean): void => {
    if (!within(home, path) || within(root, path) || /[*?…\s]/.test(path)) return;
    try {
      mkdirSync(isFolder ? path : dirname(path), { recursive: true });
      if (!isFolder) writeFileSync(path, "", { flag: "a" });
    } catch {
      // The name was taken for a file at one time and for a folder at another.
    }
  };
  for (const call of events) {
    if (call.type !== "call" || call.failed) continue;
    const folder = call.cwd ?? root;
    const runs = call.tool === "Bash" ? readScript(textOf(call.input.command), folder, home).runs : [];
    for (const { cwd } of runs) make(cwd, true);
    for (const run of runs) if (run.program === "git") make(join(gitCommandOf(run).cwd, ".git"), true);
    const named = runs.flatMap(({ cwd, args }) =>
      args.flatMap((word) => (/^(?:\/|\.\.\/)/.test(word) ? resolve(cwd, word) : [])),
    );
    for (const path of [...named, ...editedBy(call, folder)]) make(path, extname(path) === "");
  }
};
