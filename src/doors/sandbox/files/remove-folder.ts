import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";

/** Call it when nothing runs in the folder. Some tools, such as Go, leave folders that not even their owner may change. */
export const removeFolder = (folder: string): void => {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    spawnSync("/bin/sh", ["-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', folder], { env: { PATH: "/usr/bin:/bin" } });
  }
};
