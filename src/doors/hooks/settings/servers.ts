import { basename, resolve } from "node:path";
import type { JSONPath } from "jsonc-parser";
import type { Client } from "../../../guard/workspace/client-files.ts";
import { isObject, type Json } from "../../../kernel/json.ts";
import { type Document, entriesOf, itemsOf, stringsOf, valueAt } from "./document.ts";
import { ownGateway } from "./own-commands.ts";
import type { ConfiguredServer, Problem } from "./setup.ts";
import { settingAt, tokensIn } from "./tokens.ts";

/** Where a client keeps its servers, if not under `mcpServers`. An unknown file is tried against these in order. */
export const SERVER_KEYS: Partial<Record<Client | "unknown", readonly string[][]>> = {
  codex: [["mcp_servers"]],
  zed: [["context_servers"]],
  vscode: [["servers"], ["mcp", "servers"], ["mcpServers"]],
  opencode: [["mcp"]],
};
const URL_KEYS = ["url", "serverUrl", "httpUrl"];
const ENV_KEYS = ["env", "environment"];
const SECRET_KEYS = [...ENV_KEYS, "headers", "http_headers", "auth", "oauth", "settings"];

/** One server as its file has it. */
export interface ServerEntry {
  readonly name: string;
  readonly path: string[];
  readonly value: Json;
  readonly project: string | undefined;
  /** The path of the program's name, unless that is the first of the list at `argsPath`. */
  readonly programPath: string[] | undefined;
  readonly argsPath: string[];
  /** Its whole command, with any gateway. Empty for a remote server. */
  readonly words: readonly string[];
  readonly url: string | undefined;
}

const wordOf = (value: Json): string => (typeof value === "object" ? "" : String(value));

const entryOf = (name: string, path: string[], value: Json, project?: string): ServerEntry => {
  const command = valueAt(value, "command");
  // Older Zed files nest the command, and opencode makes it one list.
  const nested = isObject(command);
  const programKeys = Array.isArray(command) ? undefined : nested ? ["command", "path"] : ["command"];
  const argsKeys = Array.isArray(command) ? ["command"] : nested ? ["command", "args"] : ["args"];
  const program = programKeys && valueAt(value, ...programKeys);
  const args = itemsOf(valueAt(value, ...argsKeys)).map(wordOf);
  return {
    name,
    path,
    value,
    project,
    programPath: programKeys && [...path, ...programKeys],
    argsPath: [...path, ...argsKeys],
    words: programKeys === undefined ? args : typeof program === "string" && program ? [program, ...args] : [],
    url: URL_KEYS.map((key) => valueAt(value, key)).find((url) => typeof url === "string"),
  };
};

const keysOf = (client: Client | "unknown"): readonly string[][] => SERVER_KEYS[client] ?? [["mcpServers"]];

/** A plugin's `.mcp.json` may list its servers with no key around them. No client reads a project's own file so. */
export const isBareList = ({ file, value }: Document): boolean =>
  basename(file) === ".mcp.json" &&
  valueAt(value, "mcpServers") === undefined &&
  entriesOf(value).some(([name, each]) => {
    const { words, url } = entryOf(name, [], each);
    return words.length > 0 || url !== undefined;
  });

export const serverEntries = (document: Document, client: Client | "unknown"): ServerEntry[] => {
  const { value } = document;
  const under = (path: readonly string[], project?: string): ServerEntry[] =>
    entriesOf(valueAt(value, ...path)).map(([name, server]) => entryOf(name, [...path, name], server, project));
  const projects = entriesOf(valueAt(value, "projects")).map(([name]) => under(["projects", name, "mcpServers"], name));
  const keys = client === "unknown" && isBareList(document) ? [[]] : keysOf(client);
  return [...projects, ...keys.map((path) => under(path))].flat();
};

/** Each setting of a server that holds credentials as plain text. */
export const tokensOf = (entry: ServerEntry): { name: string; path: JSONPath; tokens: string[] }[] => {
  const { value, path, words, argsPath, programPath } = entry;
  const inMaps = [...SECRET_KEYS.map((key) => [key]), ["command", "env"]].flatMap((keys) =>
    entriesOf(valueAt(value, ...keys)).map(([name]) => [...keys, name]),
  );
  const inSettings = [...inMaps, ...URL_KEYS.map((key) => [key]), ["bearer_token"]].map((keys) => {
    const name = keys.at(-1) ?? "";
    return { name, path: [...path, ...keys], tokens: tokensIn(name, wordOf(valueAt(value, ...keys) ?? "")) };
  });
  const inWords = words.map((_, index) => {
    const [name, written] = settingAt(words, index);
    const at = programPath && index === 0 ? programPath : [...argsPath, index - (programPath ? 1 : 0)];
    return { name, path: at, tokens: tokensIn(name, written) };
  });
  return [...inSettings, ...inWords].filter(({ tokens }) => tokens.length > 0);
};

const serverOf = (document: Document, entry: ServerEntry, cwd: string): ConfiguredServer => {
  const { name, path, value, words, project } = entry;
  const gateway = ownGateway(words);
  const url = words.length === 0 ? entry.url : gateway?.url;
  const env = [...ENV_KEYS.map((key) => valueAt(value, key)), valueAt(value, "command", "env")].flatMap(entriesOf);
  const switchedOff = [
    ...stringsOf(valueAt(document.value, "projects", project ?? cwd, "disabledMcpServers")),
    ...stringsOf(valueAt(document.value, "mcp", "excluded")),
  ];
  return {
    name,
    place: document.placeOf(path),
    // A server that an editor's extension supplies has no command here. It is listed, as one that nothing is known of.
    launch: url !== undefined ? { url } : { command: words.slice(gateway?.prefix.length) },
    env: Object.fromEntries(env.map(([key, each]) => [key, wordOf(each)])),
    disabled: valueAt(value, "disabled") === true || valueAt(value, "enabled") === false || switchedOff.includes(name),
    project,
    gatewayPolicy: gateway && resolve(cwd, gateway.policy),
    get plaintextTokens(): ConfiguredServer["plaintextTokens"] {
      return tokensOf(entry).map((each) => ({ name: each.name, place: document.placeOf(each.path) }));
    },
  };
};

export const serversIn = (document: Document, client: Client | "unknown", cwd: string): ConfiguredServer[] =>
  serverEntries(document, client).flatMap((entry) => (isObject(entry.value) ? [serverOf(document, entry, cwd)] : []));

/** A list of servers in the wrong shape must not pass for an empty one. */
export const shapeProblems = (document: Document, client: Client | "unknown"): Problem[] => [
  ...keysOf(client)
    .filter((path) => !isObject(valueAt(document.value, ...path) ?? {}))
    .map((path) => ({ place: document.placeOf(path), cause: `${path.join(".")} is not an object` })),
  ...serverEntries(document, client)
    .filter(({ value, name }) => !isObject(value) && !/^(?:\/\/|[_$#])/.test(name))
    .map(({ path }) => ({ place: document.placeOf(path), cause: "a server's entry is not an object" })),
];
