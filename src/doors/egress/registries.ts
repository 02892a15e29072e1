import type { Exit } from "./classify.ts";
import { type Headers, without } from "./headers.ts";
import { decoded, type Target } from "./target.ts";

/** Where anyone can publish a package, and learn how it is downloaded. */
const PUBLIC = [
  /^registry\.(?:npmjs\.org|yarnpkg\.com)\//,
  /^(?:pypi\.org\/(?:simple|pypi)|files\.pythonhosted\.org)\//,
  /^(?:proxy|sum)\.golang\.org\//,
  /^(?:index|static)\.crates\.io\//,
  /^(?:repo\.yarnpkg\.com|nodejs\.org\/(?:dist|download))\//,
];
/** Their addresses may be signed, so they keep their queries. */
const STORES = [/^storage\.googleapis\.com\/proxy-golang-org-prod\//, /^pkg-npm\.githubusercontent\.com\//];
const NPM_AUDIT = /^\/-\/npm\/v1\/security\//;
const NPM_SEARCH = "/-/v1/search";

/** What a download and its cache need. None of these is in a published log. */
const NEEDED =
  /^(?:accept(?:-encoding)?|(?:if-)?range|if-(?:none-match|modified-since)|cache-control|content-(?:type|length|encoding)|transfer-encoding)$/;

/** The pages of npm's registry, and of Artifactory, that are about an account. Some hand out a login. */
const ACCOUNT_PAGES =
  /\/-\/+(?:npm\/+v1\/+)?(?:user|tokens|hooks|org|team)(?:\/|$)|\/api\/+npm\/+[^/]+\/+auth\/+[^-/]/i;

export const isAccountPage = ({ path }: Target): boolean => ACCOUNT_PAGES.test(decoded(path) ?? path);

interface Request {
  readonly target: Target;
  readonly headers: Headers;
}

/**
 * An install's request to a public registry, with nothing in it but what it asks for. PyPI publishes the User-Agent of
 * each download, and a stranger's login would put the request into their account's log.
 */
export const plainAtRegistry = ({ kind, entry }: Exit, { target, headers }: Request): Request => {
  const { site, method, path, query } = target;
  const isAt = (places: readonly RegExp[]): boolean => places.some((place) => place.test(site.host + path));
  const isInstall = method === "GET" || method === "HEAD" || (method === "POST" && NPM_AUDIT.test(path));
  if (kind !== "listed" || !entry || !isInstall || !(isAt(PUBLIC) || isAt(STORES))) return { target, headers };
  // With `env`, the keyring has checked that header and filled it.
  const slot = entry.credential?.env && (entry.credential.header ?? "authorization").toLowerCase();
  const kept = without(headers, (name) => !NEEDED.test(name) && name !== slot);
  const keepsQuery = isAt(STORES) || path === NPM_SEARCH || query === "?write=true";
  return {
    target: keepsQuery ? target : { ...target, query: "" },
    headers: new Map([...kept, ["user-agent", ["sluicegate"]]]),
  };
};
