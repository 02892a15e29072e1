import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { MINUTE_MS } from "../base/durations.ts";

export const LINK_MINUTES = 10;
const MAX_BODY_BYTES = 4096;

const HEADERS = {
  "Content-Security-Policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; "),
  "Cache-Control": "no-store",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
};

const newSecret = (): string => randomBytes(32).toString("base64url");
const digest = (secret: string): Buffer => hash("sha256", secret, "buffer");

/** A link's secret stays in scrollback and in the browser's history, so it buys one session and is then worthless. */
export class Secrets {
  #link: { readonly digest: Buffer; readonly expires: number } | undefined;
  readonly #sessions: Buffer[] = [];

  /** It replaces any link that is still unused. */
  newLink(): string {
    const secret = newSecret();
    this.#link = { digest: digest(secret), expires: Date.now() + LINK_MINUTES * MINUTE_MS };
    return secret;
  }

  redeem(secret: string): string | undefined {
    const link = this.#link;
    if (link === undefined || Date.now() >= link.expires || !timingSafeEqual(link.digest, digest(secret)))
      return undefined;
    this.#link = undefined;
    const session = newSecret();
    this.#sessions.push(digest(session));
    return session;
  }

  admits(session: string): boolean {
    const given = digest(session);
    return this.#sessions.some((each) => timingSafeEqual(each, given));
  }
}

// Not a cookie: a browser sends those to every port of 127.0.0.1, a server of the agent's included.
export const bearerOf = (authorization = ""): string => /^Bearer (\S+)$/.exec(authorization)?.[1] ?? "";

/** Lets through only what the console's own page, or a person's address bar, can send. */
export const ownPageOnly =
  (host: string): MiddlewareHandler =>
  async (c, next): Promise<Response | undefined> => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    const own = `http://${host}`;
    const reads = c.req.method === "GET";
    const origin = c.req.header("Origin") ?? (reads ? own : undefined);
    const site = c.req.header("Sec-Fetch-Site") ?? "none";
    if (c.req.header("Host") !== host || origin !== own || !["same-origin", "none"].includes(site))
      return c.json({ problem: "Only the console's own page may ask. Paste its link into the address bar." }, 403);
    // Node reads no more than the declared length, and a body with none is refused.
    if (!reads && !(Number(c.req.header("Content-Length")) <= MAX_BODY_BYTES))
      return c.json({ problem: `A request needs a Content-Length of at most ${MAX_BODY_BYTES}.` }, 413);
    await next();
    return undefined;
  };
