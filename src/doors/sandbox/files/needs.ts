import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Machine } from "../../../guard/workspace/client-files.ts";
import { HOOK_CLIENTS, settingsFilesOf } from "../../../guard/workspace/client-files.ts";
import { realPlace } from "../../../guard/workspace/real-place.ts";
import { isProblem, readDocument } from "../../hooks/settings/document.ts";
import { ownHooksIn } from "../../hooks/settings/hook-layout.ts";
import { HARMLESS_SYSTEM_FILES } from "./machine.ts";

const PACKAGE = resolve(fileURLToPath(new URL("../../../..", import.meta.url)));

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
export const settingsWithOurHooks = (machine: Machine): string[] =>
  HOOK_CLIENTS.flatMap((client) =>
    settingsFilesOf(client, machine).filter((file) => {
      const read = readDocument(file);
      return read !== undefined && !isProblem(read) && ownHooksIn(read.value, client).length > 0;
    }),
  );

/** A program's own file, and what it loads from beside it. */
export const programFiles = (program: string, { env }: Machine): string[] => {
  const candidates = program.includes(sep) ? [resolve(program)] : searchFolders(env).map((each) => join(each, program));
  const file = candidates.find(existsSync);
  return file === undefined ? [] : [file, modulesAround(realPlace(file)) ?? realPlace(file)];
};

export const searchFolders = ({ PATH = "" }: Machine["env"]): string[] => PATH.split(delimiter).filter(isAbsolute);

/** What has to stay readable in the hidden folders for programs to start and hooks to fire. */
export const neededOn = (machine: Machine): string[] => [
  ...ownCode(),
  join(dirname(process.execPath), "..", "lib", "node_modules"),
  ...HARMLESS_SYSTEM_FILES,
  ...searchFolders(machine.env),
];
