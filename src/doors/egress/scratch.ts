import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { stateFolder } from "../../base/state-folder.ts";

/** In the state folder, since the sandbox may be able to write to the temporary one. */
export const makeScratch = async (): Promise<string> => {
  await mkdir(stateFolder(), { recursive: true, mode: 0o700 });
  return mkdtemp(join(stateFolder(), "request-"));
};

export const removeScratch = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });
