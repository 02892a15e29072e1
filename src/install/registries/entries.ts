import { isIP } from "node:net";
import { join } from "node:path";
import ipaddr from "ipaddr.js";
import { isSecureUrl } from "../../base/secure-url.ts";
import { loginLinesIn, namesOnlyItsOwn } from "../../doors/egress/npmrc.ts";
import { placeOf, textAt } from "../../doors/sandbox/toolchains/config-files.ts";
import { type EgressEntry, egressSchema } from "../../guard/policy/egress-schema.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import type { Source } from "./source.ts";

const HAS_LOGIN = {
  npmrc: (url: URL, machine: Machine, workspace: string): boolean =>
    [
      ...loginLinesIn(textAt(placeOf(machine, "NPM_CONFIG_USERCONFIG", ".npmrc"))),
      ...loginLinesIn(textAt(join(workspace, ".npmrc"))).filter(namesOnlyItsOwn),
    ].some(({ place, key }) => key !== "username" && `${url.host}${url.pathname}`.startsWith(place)),
  netrc: ({ host, hostname }: URL, machine: Machine): boolean =>
    textAt(placeOf(machine, "NETRC", ".netrc"))
      .replace(/^\s*#.*/gm, "")
      .split(/\s+/)
      .some((word, index, words) => words[index - 1] === "machine" && [host, hostname].includes(word)),
};

/** An entry for an address lets that address through, and a cloud keeps its machines' keys at a link-local one. */
const isNoRegistry = ({ hostname }: URL): boolean => {
  const address = hostname.replace(/^\[|\]$/g, "");
  return isIP(address) !== 0 && ipaddr.process(address).range() === "linkLocal";
};

/** One entry for each host, method and login. An entry with a login comes first, as the first that fits applies. */
export const entriesFor = (sources: readonly Source[], machine: Machine, workspace: string): EgressEntry[] => {
  const entries = new Map<string, EgressEntry>();
  for (const { url, paths, methods, logins } of sources.filter(({ url }) => !isNoRegistry(url))) {
    const from = isSecureUrl(url.href) ? logins.find((file) => HAS_LOGIN[file](url, machine, workspace)) : undefined;
    const key = JSON.stringify([url.origin, methods, from]);
    const all = [...new Set([...(entries.get(key)?.paths ?? []), ...paths.map((path) => url.pathname + path)])];
    const isCovered = (path: string): boolean =>
      all.some((other) => other !== path && other.endsWith("*") && path.startsWith(other.slice(0, -1)));
    entries.set(key, {
      host: url.origin,
      methods,
      paths: all.filter((path) => !isCovered(path)),
      ...(from && { credential: { from } }),
    });
  }
  const valid = [...entries.values()].filter((entry) => egressSchema.safeParse([entry]).success);
  return [...valid.filter(({ credential }) => credential), ...valid.filter(({ credential }) => !credential)];
};
