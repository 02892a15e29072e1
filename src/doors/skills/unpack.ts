import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";

// Runs inside the sandbox. The verified files come on stdin and go to its private /tmp, where nothing else can swap them.

export interface Parcel {
  /** Names, and contents in base64. */
  readonly files: readonly (readonly [string, string])[];
  readonly program: string;
  readonly script: string;
  readonly args: readonly string[];
}

const { files, program, script, args } = (await json(process.stdin)) as Parcel;
const folder = mkdtempSync(join(tmpdir(), "skill-"));
for (const [name, content] of files) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content, { encoding: "base64", mode: 0o500 });
}
const { status, error } = spawnSync(program, [join(folder, script), ...args], {
  stdio: ["ignore", "inherit", "inherit"],
  env: { ...process.env, SKILL_DIR: folder },
});
if (error) process.stderr.write(`${error.message}\n`);
process.exitCode = status ?? 1;
