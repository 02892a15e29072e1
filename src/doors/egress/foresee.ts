// Hooks and replays import this, so it loads nothing of TLS or the sandbox.
import { isIP } from "node:net";
import { MINUTE_MS } from "../../base/durations.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Ruling } from "../../guard/door.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import { normalise, parseUrl } from "../../kernel/kinds.ts";
import { glob } from "../../kernel/pattern.ts";
import { exitFor, FETCH_TOOL } from "./classify.ts";
import { callFor, type Passage, SHORT_YES } from "./decision.ts";
import { gitRequestOf, recordedIn, withoutGitSuffix } from "./git/address.ts";
import { numberedAddressOf } from "./github/paths.ts";
import { hostnameOf, isLoopback, type Target, targetAt, urlOf } from "./target.ts";

export { classify, type Exit } from "./classify.ts";

/** Git makes several requests for one fetch or push, so one yes covers them. */
export const withLoginTo = (repository: string, access: Passage["access"]): Pick<Passage, "what" | "covers"> => ({
  what: `${access === "read" ? "read" : "push to"} another repository with your login`,
  covers: { ...SHORT_YES, key: `${access} ${repository}`, inWords: "this repository, for ten minutes" },
});

/** A loop that tidies up, such as one that deletes old runs, needs one yes. */
export const seriesOf = (policy: Policy, target: Target): Passage["covers"] => {
  const recorded = policy.settings.mode === "ask" ? undefined : recordedIn(policy);
  const address = recorded && numberedAddressOf(recorded, target);
  if (!address) return undefined;
  const inWords = `${target.method} ${address}, with any number and nothing else changed, for five minutes`;
  return { key: `${target.method} ${address}${target.query}`, lastsMs: 5 * MINUTE_MS, inWords };
};

/** Adds to what the policy says of a request what people have said in this conversation and project. */
export const passageFor = async (
  { door: { policy, traffic } }: Conversation,
  target: Target,
  numbers?: ReadonlySet<string>,
): Promise<Passage> => {
  const request = { method: target.method, url: urlOf(target) };
  const passage: Passage = { ...exitFor(policy, target, { grants: [], numbers }), ...request };
  const git = gitRequestOf(target);
  if (passage.kind === "each-time" && git) return { ...passage, ...withLoginTo(withoutGitSuffix(git.base), "send") };
  if (passage.kind === "each-time") return { ...passage, covers: seriesOf(policy, target) };
  if (passage.kind !== "first-visit" || passage.access === "send") return passage;

  const { named, grants, standing } = await traffic.permissionsFor(FETCH_TOOL, normalise("url", request.url));
  const mayFetch = !policy.settings.deny.some((pattern) => glob(pattern, FETCH_TOOL));
  const sites = standing
    .flatMap((party) => parseUrl(party) ?? [])
    .filter(({ protocol }) => protocol === target.site.protocol)
    .map((url) => exitFor(policy, targetAt("GET", url), { grants: [] }).site);
  if ((mayFetch && sites.includes(passage.site)) || exitFor(policy, target, { grants, numbers }).kind === "listed")
    return { ...passage, kind: "listed" };
  // A pasted log can name an address in a private network, which is no yes to it.
  const isAddress = isIP(hostnameOf(target.site)) !== 0 && !isLoopback(target.site);
  if (!named || isAddress || target.method !== "GET") return passage;
  // With a yes for the site, the request keeps its headers.
  const passes = async (typed: boolean): Promise<boolean> =>
    (await traffic.foresee(callFor(policy, { ...passage, typed }), "deny")).verdict === "allow";
  return { ...passage, typed: !(await passes(false)) && (await passes(true)) };
};

/**
 * What the proxy would make of a request, as far as its address tells. It keeps the question that the proxy would.
 * Undefined if the request would pass, is for loopback, or is none that the proxy could be sent.
 */
export const foresee = async (conversation: Conversation, method: string, url: string): Promise<Ruling | undefined> => {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url) || isLoopback(new URL(url))) return undefined;
  const { policy, traffic } = conversation.door;
  const passage = await passageFor(conversation, targetAt(method.toUpperCase(), new URL(url)));
  const ruling = await traffic.foresee(callFor(policy, passage), "ask-later");
  return ruling.verdict === "allow" ? undefined : ruling;
};
