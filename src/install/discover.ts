import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { SluicegateError } from "../base/errors.ts";
import { type Document, isProblem, readDocument, valueAt } from "../doors/hooks/settings/document.ts";
import { ownHooksIn } from "../doors/hooks/settings/hook-layout.ts";
import { setupFrom } from "../doors/hooks/settings/read.ts";
import { isBareList, SERVER_KEYS } from "../doors/hooks/settings/servers.ts";
import type { ClientSetup, Problem } from "../doors/hooks/settings/setup.ts";
import type { Client, Machine } from "../guard/workspace/client-files.ts";
import { CLIENTS, HOOK_CLIENTS, locationsOf, namesOf } from "../guard/workspace/client-files.ts";

const isPresent = (setup: ClientSetup): boolean => setup.files.length > 0 || setup.skills.length > 0;

/** Every client that has a file or a skill. Servers that are set up for other projects are listed too. */
export const discover = (machine: Machine): ClientSetup[] =>
  CLIENTS.map((client) => setupFrom(client, locationsOf(client, machine), machine.cwd)).filter(isPresent);

const clientOf = (file: string, read: Document | Problem, machine: Machine): Client | "unknown" => {
  const value = isProblem(read) ? {} : read.value;
  const has = (...path: string[]): boolean => valueAt(value, ...path) !== undefined;
  if (!isProblem(read) && isBareList(read)) return "unknown";
  const path = file.replaceAll("\\", "/");
  const byBasename = (client: Client): boolean =>
    namesOf(client).some((name) => /_config|\.toml$/.test(name) && basename(name) === basename(file));
  const shaped = Object.entries(SERVER_KEYS).find(([, paths]) => paths.some((keys) => has(...keys)))?.[0];
  return (
    CLIENTS.find((client) => locationsOf(client, machine).some((each) => each.path === file)) ??
    CLIENTS.find((client) => namesOf(client).some((name) => path.endsWith(`/${name}`))) ??
    CLIENTS.find((client) => client === shaped && !has("mcpServers")) ??
    CLIENTS.find(byBasename) ??
    HOOK_CLIENTS.find((client) => ownHooksIn(value, client).length > 0) ??
    "unknown"
  );
};

/** A file that someone has named must not pass for safe because nothing in it was recognised. */
const isUnderstood = ({ client, servers }: ClientSetup, { file, value }: Document): boolean => {
  const hasList = (SERVER_KEYS[client] ?? [["mcpServers"]]).some((keys) => valueAt(value, ...keys) !== undefined);
  // A client's settings say something even with no server: its own tools are then all that it has.
  const isSettings = client !== "unknown" && !/mcp/i.test(basename(file));
  return servers.length > 0 || hasList || isSettings;
};

/** One config file, or a folder taken as a project, without the user's or the system's files. */
export const setupsAt = (path: string, machine: Machine): ClientSetup[] => {
  const target = resolve(machine.cwd, path);
  if (existsSync(target) && statSync(target).isDirectory()) {
    const ofPlugin = readDocument(join(target, ".mcp.json"));
    const ofClients = CLIENTS.map((client) => {
      const inProject = locationsOf(client, { ...machine, cwd: target }).filter(({ scope }) => scope === "project");
      return setupFrom(client, inProject, target);
    }).filter(isPresent);
    return ofPlugin && !isProblem(ofPlugin) && isBareList(ofPlugin)
      ? [...ofClients, ...setupsAt(ofPlugin.file, machine)]
      : ofClients;
  }
  const read = readDocument(target);
  if (!read)
    throw new SluicegateError("input/missing-file", `cannot read ${target}: there is no such file`, "check the path");
  const setup = setupFrom(
    clientOf(target, read, machine),
    [{ path: target, scope: "project", holds: "both" }],
    machine.cwd,
  );
  if (isProblem(read) || setup.problems.length > 0 || isUnderstood(setup, read)) return [setup];
  const cause = "no server was found in it; servers go under `mcpServers`, or the key that your client uses";
  return [{ ...setup, problems: [{ place: { file: target, line: 1 }, cause }] }];
};
