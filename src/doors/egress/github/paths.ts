import type { Recorded } from "../git/address.ts";
import { decoded, type Target } from "../target.ts";

/** Reads that show credentials, or where they are sent. */
const GUARDED_READS =
  /^\/(?:hooks|keys|secret-scanning|codespaces|(?:actions|dependabot|environments\/.*)\/(?:organization-)?(?:secrets|variables|runners))\b/;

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

/** Things that are tidied up many at a time. No setting, file or ref is among them, and no merge or approval. */
const NUMBERED =
  /^(\/(?:(?:issues\/|pulls\/)?comments|milestones|deployments|actions\/(?:runs|jobs|artifacts|caches))\/)\d+(\/(?:statuses|logs|cancel|rerun|rerun-failed-jobs))?$/;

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
  return (
    isNamed &&
    scopes.length === 1 &&
    !/\b(?:or|not)\b|-\s*\(|"/.test(unquoted.replaceAll('""', "")) &&
    !words.includes("\\")
  );
};

/** A pull request from `someone:branch` would bring in a stranger's code, and their CI files, under the user's name. */
export const isOwnHead = (head: unknown, fullName: string): boolean => {
  const [, owner] = /^(.*):/s.exec(String(head ?? "")) ?? [];
  return owner === undefined || fullName.split("/")[0] === owner.toLowerCase();
};

/** The words of a search. Undefined for any other request, and for one that gives them twice. */
const searchIn = ({ method, query }: Target, path: string): string | undefined => {
  const [words = "", ...more] = new URLSearchParams(query.replaceAll(";", "&")).getAll("q");
  const isSearch = method === "GET" && /^\/search\/(?:issues|code|commits|repositories|users|topics)$/.test(path);
  return isSearch && more.length === 0 ? words : undefined;
};

/** Code can be searched only with a login. This is the one repository to which such a search is bound, if any. */
export const repositorySearchedBy = (target: Target, path: string): string | undefined => {
  const words = (path === "/search/code" && searchIn(target, path)) || "";
  const name = /\brepo:(\w[\w.-]*\/\.?\w[\w.-]*)/.exec(words.toLowerCase())?.[1];
  return name && isOwnSearch(words, name) ? name : undefined;
};

/** With no login, a search for the user's own or for private things would find too little. */
const wantsLogin = (words: string, fullName: string): boolean =>
  /@me\b|:(?:private|internal)\b/i.test(words) ||
  [...words.toLowerCase().matchAll(/\b(?:repo|org|user|owner):"?([\w.-]+)/g)].some(([, owner]) =>
    fullName.startsWith(`${owner}/`),
  );

/** The address of a request about one numbered thing in the repository, with `{number}` in place of the number. */
export const numberedAddressOf = (recorded: Recorded, target: Target): string | undefined => {
  const start = `/repos/${fullNameOf(recorded)}`;
  const path = apiPathOf(recorded, target) ?? "";
  const [, before, after = ""] = (path.startsWith(start) && NUMBERED.exec(path.slice(start.length))) || [];
  return before && `${start}${before}{number}${after}`;
};

export const isGuarded = (pathInRepository: string): boolean => GUARDED_READS.test(pathInRepository);

export type ApiUse = "read" | "write" | "other-repository" | "public-search" | "other";

/** `numbers` are those by which the API has called the repository, as it does in links to a next page. */
export const apiUseOf = (recorded: Recorded, target: Target, path: string, numbers: ReadonlySet<string>): ApiUse => {
  const fullName = fullNameOf(recorded) ?? "";
  const isRead = target.method === "GET" || target.method === "HEAD";
  if (path.includes("//")) return "other";
  if (isRead && HARMLESS.includes(path)) return "read";
  const words = searchIn(target, path);
  if (words !== undefined) {
    if (/\/(?:issues|code|commits)$/.test(path) && isOwnSearch(words, fullName)) return "read";
    // A company's server has nothing public.
    if (recorded.web.host !== "github.com" || wantsLogin(words, fullName)) return "other";
    if (path !== "/search/code") return "public-search";
    return repositorySearchedBy(target, path) ? "other-repository" : "other";
  }
  const [, name, number = "", rest = ""] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(\/.*)?$/.exec(path) ?? [];
  if (name !== fullName && !numbers.has(number)) return isRead && (name || number) ? "other-repository" : "other";
  if (isRead) return isGuarded(rest) ? "other" : "read";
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
