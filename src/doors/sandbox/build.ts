import { hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Server } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plan } from "./files/project-files.ts";
import { bubblewrapCommand } from "./process/bubblewrap.ts";
import { cleanupAfterCommand, wrap } from "./process/runtime.ts";
import { Sandbox } from "./process/sandbox.ts";
import type { Mount } from "./toolchains/provision.ts";

const SUPERVISOR = fileURLToPath(new URL("./process/supervisor.js", import.meta.url));

/** A conversation's own folders outside. They outlast each of its sandboxes. */
export interface Scratch {
  /** Readable inside, under its own name. */
  readonly shown: string;
  /** On Linux these are `/tmp` and the home folder inside. */
  readonly temporary: string;
  readonly home: string;
}

export const scratchIn = (folder: string): Scratch => {
  const scratch = { shown: join(folder, "shown"), temporary: join(folder, "tmp"), home: join(folder, "home") };
  for (const each of Object.values(scratch)) mkdirSync(each, { recursive: true, mode: 0o700 });
  return scratch;
};

export interface Building {
  readonly plan: Plan;
  readonly scratch: Scratch;
  readonly mounts: readonly Mount[];
  /** The user's real home folder. */
  readonly home: string;
  readonly servers: ReadonlyMap<number, Server>;
  readonly inheritsStdio: boolean;
}

/** Starts a sandbox that sees what the plan says. */
export const buildSandbox = async ({
  plan,
  scratch,
  mounts,
  home,
  servers,
  inheritsStdio,
}: Building): Promise<Sandbox> => {
  const { layout, standIns } = plan;
  const supervisor = [process.execPath, SUPERVISOR, ...[...servers.keys()].map(String)];
  const start = { env: { PATH: process.env.PATH }, servers, inheritsStdio };
  if (process.platform === "darwin") {
    const line = await wrap(supervisor, layout, scratch.shown, { temporaryFolder: scratch.temporary });
    return Sandbox.start({
      ...start,
      env: { ...start.env, TMPDIR: scratch.temporary },
      command: ["/bin/sh", "-c", `exec ${line}`],
    });
  }
  const files = [...standIns].map(([path, text]): [string, string] => {
    const file = join(scratch.shown, hash("sha256", path));
    writeFileSync(file, text);
    return [path, file];
  });
  const folders = new Map([
    ["/tmp", scratch.temporary],
    ["/var/tmp", scratch.temporary],
    [home, scratch.home],
  ]);
  const line = await wrap(supervisor, layout, scratch.shown);
  try {
    const sandbox = await Sandbox.start({
      ...start,
      command: bubblewrapCommand(line, layout, { folders, files: new Map(files), mounts }),
    });
    void sandbox.ended.then(() => cleanupAfterCommand());
    return sandbox;
  } catch (error) {
    cleanupAfterCommand();
    throw error;
  }
};
