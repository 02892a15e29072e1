import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { SluicegateError } from "../../guard/errors.ts";
import { type Document, isProblem, type Problem, readDocument, valueAt } from "./document.ts";
import { ownHooksIn } from "./hook-layout.ts";
import { holdsServers, holdsSettings, type Location, locationsOf, namesOf } from "./locations.ts";
import { serversIn, shapeProblems } from "./servers.ts";
import { hooksOf, NO_SANDBOX, sandboxOf } from "./settings.ts";
import { CLIENTS, type Client, type ClientSetup, HOOK_CLIENTS, hasHooks, type Machine } from "./setup.ts";

export const thisMachine = (): Machine => ({
  home: homedir(),
  cwd: process.cwd(),
  env: process.env,
  platform: process.platform,
  root: process.env.SLUICEGATE_SYSTEM_ROOT || "/",
});

const skillsIn = (folder: string): ClientSetup["skills"] => {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => ({ name, place: { file: join(folder, name, "SKILL.md"), line: 1 } }))
      .filter(({ place }) => existsSync(place.file));
  } catch {
    return [];
  }
};

const setupFrom = (client: Client | "unknown", locations: readonly Location[], cwd: string): ClientSetup => {
  const read = locations.flatMap((location) => {
    const result = location.holds === "skills" ? undefined : readDocument(location.path);
    return result ? [{ ...location, result }] : [];
  });
  const documents = read.flatMap(({ result, ...rest }) => (isProblem(result) ? [] : [{ ...result, ...rest }]));
  const withServers = documents.filter(holdsServers).reverse();
  const layers = documents.filter(holdsSettings);
  // A file that we cannot read may be one that the client can, and may switch the sandbox off.
  const allRead = layers.length === read.filter(holdsSettings).length;
  const rank = ({ project }: { project?: string | undefined }): number => (project ? (project === cwd ? 0 : 2) : 1);
  return {
    client,
    files: read.map(({ path }) => path),
    servers: withServers.flatMap((each) => serversIn(each, client, cwd)).sort((a, b) => rank(a) - rank(b)),
    ...(hasHooks(client) ? hooksOf(client, layers, cwd) : { hooks: undefined }),
    sandbox: hasHooks(client) && allRead ? sandboxOf(client, layers) : NO_SANDBOX,
    get skills(): ClientSetup["skills"] {
      return locations.flatMap(({ path, holds }) => (holds === "skills" ? skillsIn(path) : []));
    },
    problems: [
      ...read.map(({ result }) => result).filter(isProblem),
      ...withServers.flatMap((each) => shapeProblems(each, client)),
    ],
  };
};

const isPresent = (setup: ClientSetup): boolean => setup.files.length > 0 || setup.skills.length > 0;

const withOnlyProject = (setup: ClientSetup, cwd: string): ClientSetup =>
  Object.assign(setup, {
    servers: setup.servers.filter(({ project }) => project === undefined || resolve(project) === resolve(cwd)),
  });

/** What a client has when it works in `machine.cwd`. */
export const setupOf = (client: Client, machine: Machine): ClientSetup =>
  withOnlyProject(setupFrom(client, locationsOf(client, machine), machine.cwd), machine.cwd);

/** Every client that has a file or a skill. Servers that are set up for other projects are listed too. */
export const discover = (machine: Machine): ClientSetup[] =>
  CLIENTS.map((client) => setupFrom(client, locationsOf(client, machine), machine.cwd)).filter(isPresent);

const SHAPES: readonly (readonly [Client, ...string[]])[] = [
  ["codex", "mcp_servers"],
  ["zed", "context_servers"],
  ["vscode", "servers"],
  ["vscode", "mcp", "servers"],
];

const clientOf = (file: string, read: Document | Problem, machine: Machine): Client | "unknown" => {
  const value = isProblem(read) ? {} : read.value;
  const has = (...path: string[]): boolean => valueAt(value, ...path) !== undefined;
  const path = file.replaceAll("\\", "/");
  const byBasename = (client: Client): boolean =>
    namesOf(client).some((name) => /_config|\.toml$/.test(name) && basename(name) === basename(file));
  const byShape = has("mcpServers")
    ? undefined
    : (SHAPES.find(([, ...keys]) => has(...keys))?.[0] ?? (has("mcp") ? "opencode" : undefined));
  return (
    CLIENTS.find((client) => locationsOf(client, machine).some((each) => each.path === file)) ??
    CLIENTS.find((client) => namesOf(client).some((name) => path.endsWith(`/${name}`))) ??
    byShape ??
    CLIENTS.find(byBasename) ??
    HOOK_CLIENTS.find((client) => ownHooksIn(value, client).length > 0) ??
    "unknown"
  );
};

/** One config file, or a folder taken as a project, without the user's or the system's files. */
export const setupsAt = (path: string, machine: Machine): ClientSetup[] => {
  const target = resolve(machine.cwd, path);
  if (existsSync(target) && statSync(target).isDirectory()) {
    return CLIENTS.map((client) => {
      const inProject = locationsOf(client, { ...machine, cwd: target }).filter(({ scope }) => scope === "project");
      return setupFrom(client, inProject, target);
    }).filter(isPresent);
  }
  const read = readDocument(target);
  if (!read) throw new SluicegateError("input", `cannot read ${target}: there is no such file`, "check the path");
  return [setupFrom(clientOf(target, read, machine), [{ path: target, scope: "project", holds: "both" }], machine.cwd)];
};

/** Every file, existing or not, in which a client's hooks can be set or switched off. */
export const settingsFilesOf = (client: Client, machine: Machine): string[] =>
  locationsOf(client, machine)
    .filter(holdsSettings)
    .map(({ path }) => path);
