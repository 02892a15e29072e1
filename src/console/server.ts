import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { listen } from "../doors/http/listen.ts";
import type { Operator } from "../guard/operator.ts";
import { bearerOf, ownPageOnly, Secrets } from "./access.ts";
import { api } from "./api.ts";
import { loadAssets } from "./assets.ts";
import type { PolicySource } from "./permissions.ts";

export interface ConsoleOptions {
  readonly policy?: PolicySource;
  /** The default is any free one. */
  readonly port?: number | undefined;
}

export interface RunningConsole {
  readonly origin: string;
  /** A link that signs one browser tab in. Never let a model see it. */
  newLink(): string;
  close(): Promise<void>;
}

export const startConsole = async (
  operator: Operator,
  { policy, port = 0 }: ConsoleOptions = {},
): Promise<RunningConsole> => {
  const assets = loadAssets();
  const secrets = new Secrets();
  const server = createServer();
  const { host, origin } = new URL(await listen(server, "127.0.0.1", port));

  const app = new Hono()
    .use(ownPageOnly(host))
    .post("/session", (c) => {
      const session = secrets.redeem(bearerOf(c.req.header("Authorization")));
      return session ? c.json({ session }) : c.json({ problem: "This link has been used, or has lapsed." }, 401);
    })
    .use("/api/*", async (c, next) =>
      secrets.admits(bearerOf(c.req.header("Authorization"))) ? next() : c.json({ problem: "Not signed in." }, 401),
    )
    .route("/api", api(operator, policy))
    .get("*", (c) => {
      const asset = assets.get(c.req.path);
      return asset ? c.body(asset.text, 200, { "Content-Type": asset.type }) : c.notFound();
    });
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  return {
    origin,
    // A fragment is never sent, so it reaches no proxy and no log.
    newLink: (): string => `${origin}/#key=${secrets.newLink()}`,
    close: async (): Promise<void> => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
};
