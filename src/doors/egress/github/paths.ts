import type { Recorded } from "../git/address.ts";
import { decoded, type Target } from "../target.ts";

/** Reads that show credentials, or where they are sent. */
const GUARDED_READS =
  /^\/(?:hooks|keys|secret-scanning|codespaces|(?:actions|dependabot|environments\/.*)\/(?:organization-)?(?:secrets|variables|runners))(?:\/|$)/;

/** Opening and editing pull requests and issues, and commenting. A review is missing, as it can approve a merge. */
const EVERYDAY_WRITES = [
  /^POST \/(?:pulls|issues)$/,
  /^PATCH \/(?:pulls|issues)(?:\/comments)?\/\d+$/,
  /^POST \/(?:pulls|issues)\/\d+\/comments$/,
  /^POST \/pulls\/\d+\/comments\/\d+\/replies$/,
  /^POST \/(?:pulls|issues)(?:\/comments)?\/\d+\/reactions$/,
  /^(?:POST|DELETE) \/(?:pulls\/\d+\/requested_reviewers|issues\/\d+\/(?:labels|assignees))$/,
];

/** What `gh` asks in order to know who it is and what the server can do. */
const HARMLESS = ["/", "/user", "/rate_limit", "/meta"];

const WEB_HOSTS = ["github.com", "raw.githubusercontent.com", "codeload.github.com"];

/** GitHub's own service, as opposed to a company's server. */
export const isHosted = ({ web }: Recorded): boolean => web.host === "github.com" || web.host.endsWith(".ghe.com");

/** `owner/name` in lower case, if the repository's path has that shape. */
export const fullNameOf = ({ web, folder }: Recorded): string | undefined =>
  folder ? undefined : /^\/([\w.-]+\/[\w.-]+)$/.exec(web.pathname)?.[1]?.toLowerCase();

export const apiRootOf = (recorded: Recorded): string =>
  isHosted(recorded) ? `https://api.${recorded.web.host}` : `${recorded.web.origin}/api/v3`;

export const graphqlAddressOf = (recorded: Recorded): string => `${apiRootOf(recorded).replace(/\/v3$/, "")}/graphql`;

/** The path within the API of the repository's host, decoded and in lower case. Undefined for any other request. */
export const apiPathOf = (recorded: Recorded, { site, path }: Target): string | undefined => {
  if (fullNameOf(recorded) === undefined) return undefined;
  const address = site.origin + (decoded(path) ?? path).toLowerCase();
  if (address === graphqlAddressOf(recorded)) return "/graphql";
  const uploads = isHosted(recorded) ? `https://uploads.${recorded.web.host}` : `${recorded.web.origin}/api/uploads`;
  const root = [apiRootOf(recorded), uploads].find((each) => address.startsWith(`${each}/`));
  return root && address.slice(root.length);
};

/** A search is the repository's own if it names no other, and no operator can widen it. */
export const isOwnSearch = (words: string, fullName: string): boolean => {
  const scopes = words.toLowerCase().match(/\b(?:repo|org|user|owner|enterprise):[^\s)]*/g) ?? [];
  const unquoted = words.toLowerCase().replace(/"[^"]*"/g, '""');
  const isNamed = unquoted.split(/\s+/).includes(`repo:${fullName}`);
  return isNamed && scopes.length === 1 && !/\b(?:or|not)\b|\\/.test(unquoted) && !words.includes("\\");
};

export type ApiUse = "read" | "write" | "other-repository" | "other";

/** `numbers` are those by which the API has called the repository, as it does in links to a next page. */
export const apiUseOf = (recorded: Recorded, target: Target, path: string, numbers: ReadonlySet<string>): ApiUse => {
  const fullName = fullNameOf(recorded) ?? "";
  const isRead = target.method === "GET" || target.method === "HEAD";
  if (path.includes("//")) return "other";
  if (isRead && HARMLESS.includes(path)) return "read";
  if (isRead && /^\/search\/(?:issues|code|commits)$/.test(path)) {
    const [words = "", ...more] = new URLSearchParams(target.query.replaceAll(";", "&")).getAll("q");
    return more.length === 0 && isOwnSearch(words, fullName) ? "read" : "other";
  }
  const [, name, number = "", rest = ""] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(\/.*)?$/.exec(path) ?? [];
  if (name !== fullName && !numbers.has(number)) return isRead && (name || number) ? "other-repository" : "other";
  if (isRead) return GUARDED_READS.test(rest) ? "other" : "read";
  return target.query === "" && EVERYDAY_WRITES.some((each) => each.test(`${target.method} ${rest}`))
    ? "write"
    : "other";
};

/** The repository's pages, raw files and archives. */
export const isOwnPage = (recorded: Recorded, { site, path }: Target): boolean =>
  recorded.web.host === "github.com" &&
  site.protocol === "https:" &&
  WEB_HOSTS.includes(site.host) &&
  `${path.toLowerCase()}/`.startsWith(`/${fullNameOf(recorded)}/`);
