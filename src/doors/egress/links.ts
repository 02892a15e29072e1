import type { IncomingMessage } from "node:http";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { MINUTE_MS } from "../../base/durations.ts";
import type { Passage } from "./decision.ts";
import type { Headers } from "./headers.ts";
import { isLoopback, type Target, urlOf } from "./target.ts";

/** GitHub keeps archives and the files of releases here, where no owner sees who asks. */
const GITHUB_DOWNLOADS =
  /^https:\/\/(?:codeload\.github\.com|(?:objects|release-assets|raw|media)\.githubusercontent\.com)\//;

const LFS_METHODS = new Map([
  ["download", "GET"],
  ["upload", "PUT"],
  ["verify", "POST"],
]);

const action = z.object({ href: z.string(), header: z.record(z.string(), z.string()).optional() });
const lfsAnswer = z.object({ objects: z.array(z.object({ actions: z.record(z.string(), action).optional() })) });

/** An address that a host gave. It is asked for with these headers alone, so the request tells nothing new. */
export interface Link {
  readonly headers: Headers;
  readonly as: Pick<Passage, "kind" | "access" | "site">;
}

/** Remembers where the repository's own answers lead, such as to the signed address of a build's log. */
export class Links {
  /** The numbers by which the API has called the repository. */
  readonly numbers = new Set<string>();
  readonly #given = new LRUCache<string, Link>({ max: 10_000, ttl: 30 * MINUTE_MS });

  to(target: Target): Link | undefined {
    return this.#given.get(`${target.method} ${urlOf(target)}`);
  }

  /** Other hosts' redirects do not count: many will send a client to any address that it gives them. */
  learnFrom({ kind, login, site, url }: Passage, { statusCode = 0, headers }: IncomingMessage): void {
    const isOwn = kind === "repository-read";
    const [, number] = /^<[^>?]*\/repositories\/(\d+)\//.exec(String(headers.link)) ?? [];
    if (isOwn && login === "api" && number) this.numbers.add(number);
    if (statusCode < 300 || statusCode > 399 || !headers.location || !URL.canParse(headers.location, url)) return;
    const { href } = new URL(headers.location, url);
    const isDownload = /^https:\/\/(?:api\.)?github\.com\//.test(url) && GITHUB_DOWNLOADS.test(href);
    if ((isOwn && login === "api") || isDownload)
      this.#add("GET", href, url, { headers: new Map(), as: { kind: "listed", access: "read", site } });
  }

  /** Git LFS answers with an address for each file. */
  learnFromLfs({ kind, access, site, url }: Passage, answer: unknown): void {
    for (const { actions = {} } of lfsAnswer.safeParse(answer).data?.objects ?? [])
      for (const [name, { href, header = {} }] of Object.entries(actions)) {
        const method = LFS_METHODS.get(name);
        const headers = new Map(Object.entries(header).map(([key, value]) => [key.toLowerCase(), [value]]));
        if (method && URL.canParse(href) && (method === "GET" || access === "send"))
          this.#add(method, new URL(href).href, url, { headers, as: { kind, access, site } });
      }
  }

  /** A host cannot open this machine's own network by naming an address in it. */
  #add(method: string, href: string, from: string, link: Link): void {
    const to = new URL(href);
    const isAddress = isLoopback(to) || /^[\d.]+$|^\[/.test(to.hostname);
    if (!isAddress || to.origin === new URL(from).origin) this.#given.set(`${method} ${href}`, link);
  }
}
