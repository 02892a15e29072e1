import type { EgressEntry } from "../../guard/policy/egress-schema.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import type { Grant } from "../../kernel/grant.ts";
import { glob, isPattern, matchesAddress } from "../../kernel/pattern.ts";
import { siteOf } from "../../kernel/sites.ts";
import { gitRequestOf, isRecorded, type Recorded, recordedIn, webAddressOf } from "./git/address.ts";
import { apiPathOf, apiUseOf, isOwnPage } from "./github/paths.ts";
import { entryFor, type Target, targetAt, urlOf } from "./target.ts";

export const FETCH_TOOL = "web.fetch";

/** What a request is, as far as the policy and its address tell. */
export interface Exit {
  /** A write to the repository is quiet only with `push: true`. A yes to a first visit can stand. */
  readonly kind: "listed" | "repository-read" | "repository-write" | "first-visit" | "each-time";
  readonly access: "read" | "send";
  /** What a yes is given for. */
  readonly site: string;
  readonly entry?: EgressEntry | undefined;
  /** Which of the user's logins at the repository's host goes with it. */
  readonly login?: "git" | "api" | undefined;
}

const accessOf = (target: Target): Exit["access"] => {
  const git = gitRequestOf(target);
  if (git) return git.service === "git-upload-pack" ? "read" : "send";
  return ["GET", "HEAD", "OPTIONS"].includes(target.method) ? "read" : "send";
};

const inRepository = (recorded: Recorded, target: Target, numbers: ReadonlySet<string>): Exit | undefined => {
  const read = { kind: "repository-read", access: "read", site: recorded.name } as const;
  const write = { kind: "repository-write", access: "send", site: recorded.name } as const;
  const isOwn = (base: string): boolean => isRecorded(recorded, webAddressOf(target.site.origin + base));
  const git = gitRequestOf(target);
  if (git && isOwn(git.base))
    return { ...(git.lists || git.service === "git-upload-pack" ? read : write), login: "git" };
  // The body tells a download from an upload, and a query from a mutation. The proxy looks at it next.
  const [, base, end] = /^(.*)\/info\/lfs\/(objects\/batch|locks\/verify|objects\/verify)$/.exec(target.path) ?? [];
  if (base && end && target.method === "POST" && isOwn(base)) return { ...read, login: "git" };
  const path = apiPathOf(recorded, target);
  if (path === "/graphql" && target.method === "POST" && target.query === "") return { ...read, login: "api" };
  const use = path && apiUseOf(recorded, target, path, numbers);
  if (use === "read" || use === "write") return { ...(use === "read" ? read : write), login: "api" };
  return !git && accessOf(target) === "read" && isOwnPage(recorded, target) ? read : undefined;
};

/** The login that a request to the repository's host needs, though it is about something else. */
const loginElsewhere = (recorded: Recorded, target: Target, numbers: ReadonlySet<string>): Exit["login"] => {
  const path = apiPathOf(recorded, target);
  if (path) return apiUseOf(recorded, target, path, numbers) === "other" ? "api" : undefined;
  const isPush = gitRequestOf(target)?.service === "git-receive-pack";
  return isPush && !recorded.folder && target.site.origin === recorded.web.origin ? "git" : undefined;
};

const isOneHost = (pin: string): boolean => /^[^/*]+\//.test(pin.replace(/^[^/]*:\/\//, ""));

const fetchPinsOf = ({ settings }: Policy, grants: readonly Grant[]): string[] =>
  settings.deny.some((pattern) => glob(pattern, FETCH_TOOL))
    ? []
    : grants
        .filter(({ tool, uses }) => tool === FETCH_TOOL && uses === undefined)
        .flatMap(({ args }): unknown[] => [args?.url].flat())
        .filter(isPattern);

/** A pattern of hosts counts only if the circle has the address too, as the fetch tool itself would otherwise ask. */
const grantsFetch = (policy: Policy, grants: readonly Grant[], url: string): boolean => {
  const fits = (pin: unknown): boolean => isPattern(pin) && matchesAddress(pin, url, "url");
  return fetchPinsOf(policy, grants).some((pin) => fits(pin) && (isOneHost(pin) || policy.settings.circle.some(fits)));
};

/** Patterns for every address that the policy lets a command reach with no question. */
export const reachOf = (policy: Policy): string[] => {
  const pins = fetchPinsOf(policy, policy.grants);
  const inCircle = pins.every(isOneHost) ? [] : policy.settings.circle.filter((party) => /^[^@]*[/*]/.test(party));
  const recorded = recordedIn(policy);
  return [
    ...policy.egress.map(({ host }) => `${host}/`),
    ...(recorded ? [recorded.folder ? (policy.repository?.url ?? "") : recorded.name] : []),
    ...pins.filter(isOneHost),
    ...inCircle,
  ];
};

export interface Circumstances {
  /** The grants that are still good. */
  readonly grants: readonly Grant[];
  /** The numbers by which the API has called the repository. */
  readonly numbers?: ReadonlySet<string> | undefined;
}

export const exitFor = (policy: Policy, target: Target, { grants, numbers = new Set() }: Circumstances): Exit => {
  const recorded = recordedIn(policy);
  const entry = entryFor(policy.egress, target);
  // An entry with a credential of its own says more than the repository does.
  const own = recorded && !entry?.credential ? inRepository(recorded, target, numbers) : undefined;
  if (own) return { ...own, entry };
  const where = {
    access: accessOf(target),
    site: siteOf(target.site, target.path, recorded?.folder ? undefined : recorded?.web.host),
  };
  if (entry) {
    const isRead = entry.model || target.method === "GET";
    return { ...where, kind: "listed", entry, ...(isRead && { access: "read" }) };
  }
  const login = recorded && loginElsewhere(recorded, target, numbers);
  if (login) return { ...where, kind: "each-time", login };
  const isGranted = where.access === "read" && grantsFetch(policy, grants, urlOf(target));
  return { ...where, kind: isGranted ? "listed" : "first-visit" };
};

/** What the policy alone makes of a request. It throws if `url` is no URL. */
export const classify = (policy: Policy, method: string, url: string): Exit =>
  exitFor(policy, targetAt(method.toUpperCase(), new URL(url)), { grants: policy.grants });
