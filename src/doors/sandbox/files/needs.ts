import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { HOOK_CLIENTS, settingsFilesOf } from "../../guard/workspace/client-files.ts";
import { realPlace } from "../../guard/workspace/real-place.ts";
import { isProblem, readDocument } from "../hooks/settings/document.ts";
import { ownHooksIn } from "../hooks/settings/hook-layout.ts";

const PACKAGE = resolve(fileURLToPath(new URL("../../..", import.meta.url)));

/** The outermost `node_modules` around a file holds whatever that file imports. */
const modulesAround = (path: string): string | undefined => {
  const at = path.indexOf(`${sep}node_modules${sep}`);
  return at < 0 ? undefined : join(path.slice(0, at), "node_modules");
};

/** All that Sluicegate loads. It runs outside the sandbox too. */
export const ownCode = (): string[] => {
  const modules = modulesAround(PACKAGE);
  const parts = ["dist", "catalog", "node_modules", "package.json"].map((name) => join(PACKAGE, name));
  return [process.execPath, ...(modules ? [modules] : parts)];
};

/** A client that could not read these would run with no hooks. */
const settingsWithOurHooks = (machine: Machine): string[] =>
  HOOK_CLIENTS.flatMap((client) =>
    settingsFilesOf(client, machine).filter((file) => {
      const read = readDocument(file);
      return read !== undefined && !isProblem(read) && ownHooksIn(read.value, client).length > 0;
    }),
  );

/** What has to stay readable in the hidden folders for `program` to start and its hooks to fire. */
export const neededFor = (program: string, machine: Machine): string[] => {
  const folders = (machine.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const candidates = program.includes(sep) ? [resolve(program)] : folders.map((folder) => join(folder, program));
  const file = candidates.find(existsSync);
  const target = file === undefined ? [] : [file, modulesAround(realPlace(file)) ?? realPlace(file)];
  return [
    ...ownCode(),
    join(dirname(process.execPath), "..", "lib", "node_modules"),
    ...folders,
    ...target,
    ...settingsWithOurHooks(machine),
  ].filter(existsSync);
};
