import { relative } from "node:path";
import { classify, foresee, seriesOf } from "../../doors/egress/foresee.ts";
import { targetAt } from "../../doors/egress/target.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Guard } from "../../guard/guard.ts";
import { CI_PATHS } from "../../guard/workspace/ci-files.ts";
import { type Request, UNKNOWN } from "./commands.ts";
import { LOOPBACK } from "./host-needs.ts";
import { AFTER_A_SECRET, FIRST_VISIT, pushingTo, readingSite, type Setting, type Stop } from "./stop.ts";

/** An address whose host, or whose owner on a code host, only running the command would tell. */
const UNTOLD = new RegExp(
  `^https?://(?:[^/]*|(?:[\\w.]+\\.)?github(?:usercontent)?\\.com/(?:repos/)?(?:[^/]*/)??[^/]*)${UNKNOWN}`,
);

const exit = (cause: string, subject: string, setting?: Setting): Stop => ({ kind: "exit", cause, subject, setting });

/** What the egress proxy would ask in one conversation. A first visit gets a yes for the conversation. */
export class Exits {
  readonly #guard: Guard;
  readonly #conversation: Conversation;
  #changedCiFile: string | undefined;

  constructor(guard: Guard, conversation: Conversation) {
    this.#guard = guard;
    this.#conversation = conversation;
  }

  noteChanged(paths: readonly string[]): void {
    const names = paths.map((path) => relative(this.#guard.policy.project, path));
    this.#changedCiFile ??= names.find((name) => CI_PATHS.some((each) => `${name}/`.startsWith(`${each}/`)));
  }

  async stopsAt(requests: readonly Request[]): Promise<Stop[]> {
    const stops = new Map<string, Stop>();
    for (const request of requests) {
      const stop = await this.#stopAt(request);
      if (stop) stops.set(`${stop.cause} ${stop.subject}`, stop);
    }
    return [...stops.values()];
  }

  async #stopAt(request: Request): Promise<Stop | undefined> {
    const { method, needsLogin, isPush, isInstall } = request;
    const url = request.url.replaceAll(UNKNOWN, "1");
    if (URL.canParse(url) && LOOPBACK.test(new URL(url).hostname)) return undefined;
    if (UNTOLD.test(request.url) || !URL.canParse(url))
      return exit("a request whose address the command's text does not tell", request.url);
    const { policy } = this.#guard;
    const { kind, site, access } = classify(policy, method, url);
    if (needsLogin && kind === "first-visit") return exit("reading another repository with your login", site);
    const ciFile = isPush ? this.#changedCiFile : undefined;
    if (isPush) this.#changedCiFile = undefined;

    const ruling = await foresee(this.#conversation, method, url);
    if (ciFile !== undefined) return exit("a push that changes CI files", ciFile);
    if (ruling === undefined) return undefined;
    if (ruling.verdict !== "ask") return { kind: "refusal", cause: "the policy refuses a request", subject: site };
    if (ruling.decision.objections.some(({ cause }) => cause === "secret")) return exit(AFTER_A_SECRET, site);
    if (kind === "repository-write")
      return exit("a push or a post to your repository", site, policy.repository && pushingTo(policy.repository.url));
    if (kind !== "first-visit") {
      // Within one command, the requests that one yes covers are one stop. A later command may come too late for it.
      const subject = seriesOf(policy, targetAt(method.toUpperCase(), new URL(url)))?.key ?? `${method} ${url}`;
      return exit("a request with your login, beyond everyday work in your repository", subject);
    }
    if (ruling.id !== undefined && ruling.question.scopes.includes("conversation"))
      await this.#guard.answer(ruling.id, "conversation");
    if (isInstall)
      return exit("an install from a registry that the policy does not list", site, {
        egress: [{ host: new URL(url).origin, methods: ["GET", "HEAD"] }],
      });
    return exit(FIRST_VISIT, site, access === "read" ? readingSite(url) : undefined);
  }
}
