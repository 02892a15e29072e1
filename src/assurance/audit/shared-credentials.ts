import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { MAX_YAML_BYTES, readText } from "../../base/files.ts";
import { CONFIG_FILE, type Config, readConfig, type ServerConfig } from "../../doors/mcp/serve/config.ts";
import { credentialsIn, namesACredential } from "../../guard/secrets/credentials.ts";
import { placesIn } from "./policy-file.ts";
import type { Reader } from "./reader.ts";
import type { Finding } from "./servers.ts";

/** The key of a server's entry that shares a credential, and who shares it. No secret is read to find out. */
const sharingIn = (
  { command = [], url, env, inherit = [], credential }: ServerConfig,
  { folder }: Config,
): [string, string][] => {
  const sources = Object.values(credential?.callers ?? {}).map((source) =>
    "env" in source ? source.env : resolve(folder, source.file),
  );
  const query = url === undefined ? {} : Object.fromEntries(new URL(url).searchParams);
  const cases: [applies: boolean, key: string, who: string][] = [
    [credential?.shared !== undefined, "credential", "every caller without one of their own"],
    [new Set(sources).size < sources.length, "credential", "callers who are given the same variable or file"],
    [credentialsIn(env ?? {}).length > 0, "env", "every caller, through `env`"],
    [inherit.some(namesACredential), "inherit", "every caller, through `inherit`"],
    [credentialsIn({}, command).length > 0, "command", "every caller, through its command"],
    [credentialsIn(query, url ? [url] : []).length > 0, "url", "every caller, through its address"],
  ];
  return cases.flatMap(([applies, key, who]): [string, string][] => (applies ? [[key, who]] : []));
};

/** Other programs use this file name too, Kubernetes among them. */
export const isServeConfig = (file: string): boolean => {
  const document = existsSync(file) ? parseDocument(readText(file, "input", MAX_YAML_BYTES)) : undefined;
  return document?.has("version") === true && document.has("servers");
};

/** With a shared credential a server cannot tell callers apart, so each can reach whatever any of them can. */
export const sharedCredentialsIn = (folder: string, reader: Reader): Finding[] => {
  const file = join(folder, CONFIG_FILE);
  const config = reader.attempt(file, () => (isServeConfig(file) ? readConfig(file) : undefined));
  // With no authentication there is only one caller.
  if (config?.auth === undefined) return [];
  return Object.entries(config.servers).flatMap(([subject, server]) =>
    sharingIn(server, config).map(
      ([key, who]): Finding => ({
        kind: "shared-credential",
        subject,
        message: `${subject} has one credential for ${who}`,
        place: placesIn(file, "input")(["servers", subject, key]),
        fix: "give each caller their own under `credential.callers`, or use `oauth`",
      }),
    ),
  );
};
