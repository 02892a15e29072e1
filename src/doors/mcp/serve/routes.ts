import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, type Handler, Hono } from "hono";
import { Gauge } from "prom-client";
import { TooLarge } from "../../../base/http.ts";
import { printable } from "../../../base/printable.ts";
import { TokenError } from "../../../guard/tokens/chain.ts";
import { admission, type Env, PATH_AS_SENT, preflight } from "../../http/admission.ts";
import { BadBearer, NoBearer } from "../../http/jwt.ts";
import { countRequests, metrics, readiness } from "../../http/operations.ts";
import { allowOnly, Rejection, send } from "../../http/reply.ts";
import { INTERNAL_ERROR } from "../wire.ts";
import { handleMcp } from "./endpoint.ts";
import { handleLogin, showCode } from "./login.ts";
import { CALLBACK_PATH, CLIENT_METADATA_PATH, clientDocumentAt } from "./oauth.ts";
import type { Replica } from "./replica.ts";
import { sendRejection } from "./reply.ts";

const METADATA_PATH = "/.well-known/oauth-protected-resource";

const rejectionFor = (error: Error, { env, req }: Context<Env>, { site, warn }: Replica): Rejection => {
  if (error instanceof Rejection) return error;
  if (error instanceof TooLarge) return new Rejection(413, "The message is too large. It was not passed on.");
  if (error instanceof BadBearer || error instanceof TokenError) {
    const fault = error instanceof NoBearer ? "" : 'error="invalid_token", ';
    const metadata = site.baseOf(env.incoming) + METADATA_PATH + req.path.replace(/login$/, "mcp");
    const headers = { "www-authenticate": `Bearer ${fault}resource_metadata="${metadata}"` };
    return new Rejection(401, error.message, { headers });
  }
  // The cause may name the database or the identity provider, so it is for the operator.
  warn(`could not serve a request: ${printable(error.message, 500)}`);
  const text = "The gateway could not check this request, so it did NOT happen. Try again soon.";
  return new Rejection(503, text, { code: INTERNAL_ERROR });
};

/** Takes each request through the checks at the door, in the order written here, to whatever answers it. */
export const routes = (replica: Replica): Hono<Env> => {
  const { config, site, backends } = replica;
  const folders = new Map(backends.map((backend) => [`/${backend.name}`, backend]));
  if (backends[0] && backends.length === 1) folders.set("", backends[0]);
  const admit = admission(replica);
  new Gauge({
    name: "sluicegate_http_sessions",
    help: "Sessions that this replica has open toward servers.",
    registers: [replica.registry],
    collect(): void {
      this.set(replica.pool.size);
    },
  });

  /** RFC 9728, for the whole address and for each server's path. */
  const metadata: Handler<Env> = ({ env, req }) => {
    allowOnly(req.method, "GET");
    return send(env.outgoing, 200, {
      resource: site.baseOf(env.incoming) + req.path.slice(METADATA_PATH.length),
      authorization_servers: config.auth?.jwt && [config.auth.jwt.issuer],
      bearer_methods_supported: ["header"],
    });
  };

  const app = new Hono<Env>(PATH_AS_SENT)
    .use(countRequests(replica, "server", (path) => folders.get(path.replace(/\/(?:mcp|login)$/, ""))?.name ?? ""))
    // A probe comes by whatever address the replica has, and learns nothing else.
    .all("/healthz", ({ env }) => send(env.outgoing, 200, "alive\n"))
    .all("/readyz", readiness(replica))
    .use(({ env }, next) => {
      site.check(env.incoming, env.outgoing);
      return next();
    })
    .options("*", preflight)
    .all("/metrics", metrics(replica))
    .all(CALLBACK_PATH, showCode)
    .notFound(() => {
      throw new Rejection(404, `Nothing is here. Use ${backends.length === 1 ? "/mcp" : "/SERVER/mcp"}.`);
    })
    .onError((error, c) => sendRejection(c.env.outgoing, rejectionFor(error, c, replica)));
  if (config.auth) app.all(METADATA_PATH, metadata);
  if (backends.some(({ oauth }) => oauth))
    app.get(CLIENT_METADATA_PATH, ({ env }) => send(env.outgoing, 200, clientDocumentAt(site.baseOf(env.incoming))));
  for (const [folder, backend] of folders) {
    app.all(`${folder}/mcp`, admit, (c) => handleMcp(c, backend, replica).then(() => RESPONSE_ALREADY_SENT));
    app.all(`${folder}/login`, admit, (c) => handleLogin(c, backend, replica));
    if (config.auth) app.all(`${METADATA_PATH}${folder}/mcp`, metadata);
  }
  return app;
};
