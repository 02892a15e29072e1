import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { realPlace } from "../../guard/workspace/real-place.ts";
import { expanded, type LoginLine, loginLinesIn, namesOnlyItsOwn } from "./npmrc.ts";
import type { Programs } from "./programs.ts";
import { hostnameOf, type Target } from "./target.ts";

/** A value for `Authorization`, and the secrets in it. */
export interface Login {
  readonly header: string;
  readonly secrets: readonly string[];
}

export const bearer = (token: string): Login => ({ header: `Bearer ${token}`, secrets: [token] });

export const basic = (user: string, password: string): Login => {
  const encoded = Buffer.from(`${user}:${password}`).toString("base64");
  return { header: `Basic ${encoded}`, secrets: [password || user, encoded] };
};

const contentOf = async (programs: Programs, file: string | undefined, name: string): Promise<string> => {
  const path = file ?? (programs.env.HOME && join(programs.env.HOME, name));
  return path && !programs.isWritable(realPlace(path)) ? readFile(path, "utf8").catch(() => "") : "";
};

/** Read it before the sandbox starts, which may not change it. A link could lead to another project's file. */
export const loginLinesOfProject = async (project: string): Promise<LoginLine[]> => {
  const file = join(project, ".npmrc");
  const stats = await lstat(file).catch(() => undefined);
  return stats?.isFile() ? loginLinesIn(await readFile(file, "utf8").catch(() => "")) : [];
};

/** npm keeps a login for a host and the start of a path, and uses the one with the longest. */
export const loginInNpmrc = async (
  programs: Programs,
  { site, path }: Target,
  ofProject: readonly LoginLine[],
): Promise<Login | undefined> => {
  const { env } = programs;
  const content = await contentOf(programs, env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig, ".npmrc");
  const places = new Map<string, Map<string, string>>();
  for (const line of [...loginLinesIn(content), ...ofProject.filter(namesOnlyItsOwn)]) {
    const value = expanded(line, env);
    const start = line.place.replace(site.protocol === "https:" ? /:443(?=\/)/ : /:80(?=\/)/, "");
    if (value && `${site.host}${path}/`.startsWith(start))
      places.set(start, (places.get(start) ?? new Map()).set(line.key, value));
  }
  const fromBase64 = (value: string): string => Buffer.from(value, "base64").toString();
  for (const [, keys] of [...places].sort(([a], [b]) => b.length - a.length)) {
    const [token, pair, user, password] = ["_authToken", "_auth", "username", "_password"].map((key) => keys.get(key));
    if (token) return bearer(token);
    if (pair) return { header: `Basic ${pair}`, secrets: [pair, fromBase64(pair).replace(/^[^:]*:/, "")] };
    if (user && password) return basic(user, fromBase64(password));
  }
  return undefined;
};

/** The `default` entry is never used: it would send one password to any host. */
export const loginInNetrc = async (programs: Programs, site: URL): Promise<Login | undefined> => {
  const content = (await contentOf(programs, programs.env.NETRC, ".netrc"))
    .replaceAll("\r", "")
    .replace(/^[ \t]*#.*$/gm, "")
    .replace(/^[ \t]*macdef\s(?:.+\n?)*/gm, "");
  const words = [...content.matchAll(/"((?:\\.|[^"\\])*)"|\S+/g)].map(
    ([word, quoted]) => quoted?.replace(/\\(.)/g, "$1") ?? word,
  );
  const entries: Map<string, string>[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === "machine" || word === "default") entries.push(new Map());
    if (["machine", "login", "password", "account"].includes(word)) entries.at(-1)?.set(word, words.shift() ?? "");
  }
  const names = [hostnameOf(site), site.host];
  const found = entries.find(
    (each) => names.includes(each.get("machine")?.toLowerCase() ?? "") && each.get("password"),
  );
  return found && basic(found.get("login") ?? "", found.get("password") ?? "");
};
