import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Client, Location, Machine } from "../../../guard/workspace/client-files.ts";
import { hasHooks, holdsServers, holdsSettings, locationsOf } from "../../../guard/workspace/client-files.ts";
import { isProblem, readDocument } from "./document.ts";
import { otherHooksIn } from "./hook-layout.ts";
import { serversIn, shapeProblems } from "./servers.ts";
import { hooksOf, NO_SANDBOX, sandboxOf } from "./settings.ts";
import type { ClientSetup } from "./setup.ts";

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

export const setupFrom = (client: Client | "unknown", locations: readonly Location[], cwd: string): ClientSetup => {
  const read = locations.flatMap((location) => {
    const result = location.holds === "skills" ? undefined : readDocument(location.path);
    return result ? [{ ...location, result }] : [];
  });
  const documents = read.flatMap(({ result, ...rest }) => (isProblem(result) ? [] : [{ ...result, ...rest }]));
  const withServers = documents.filter(holdsServers).reverse();
  const layers = documents.filter(holdsSettings);
  // A file that we cannot read may be one that the client can, and may switch the sandbox off.
  const allRead = layers.length === read.filter(holdsSettings).length;
  const hooks = hasHooks(client) ? hooksOf(client, layers, cwd) : { hooks: undefined };
  const rank = ({ project }: { project?: string | undefined }): number => (project ? (project === cwd ? 0 : 2) : 1);
  return {
    client,
    files: read.map(({ path }) => path),
    servers: withServers.flatMap((each) => serversIn(each, client, cwd)).sort((a, b) => rank(a) - rank(b)),
    ...hooks,
    otherHooks: hasHooks(client) ? layers.flatMap((layer) => otherHooksIn(layer, client)) : [],
    sandbox: hasHooks(client) && allRead ? sandboxOf(client, layers, hooks) : NO_SANDBOX,
    get skills(): ClientSetup["skills"] {
      return locations.flatMap(({ path, holds }) => (holds === "skills" ? skillsIn(path) : []));
    },
    problems: [
      ...read.map(({ result }) => result).filter(isProblem),
      ...withServers.flatMap((each) => shapeProblems(each, client)),
    ],
  };
};

/** What a client has when it works in `machine.cwd`. */
export const setupOf = (client: Client, machine: Machine): ClientSetup => {
  const setup = setupFrom(client, locationsOf(client, machine), machine.cwd);
  const servers = setup.servers.filter(({ project = machine.cwd }) => resolve(project) === resolve(machine.cwd));
  // A spread would read the skills, which a hook never needs.
  return Object.assign(setup, { servers });
};
