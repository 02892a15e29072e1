import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, type Handler, Hono, type MiddlewareHandler } from "hono";
import { TooLarge } from "../../../base/http.ts";
import { printable } from "../../../base/printable.ts";
import { TokenError } from "../../../guard/tokens/chain.ts";
import { INTERNAL_ERROR } from "../wire.ts";
import { handleMcp } from "./endpoint.ts";
import { BadBearer, NoBearer } from "./jwt.ts";
import { handleLogin, showCode } from "./login.ts";
import { CALLBACK_PATH, CLIENT_METADATA_PATH, clientDocumentAt } from "./oauth.ts";
import { countRequests, metrics, readiness } from "./operations.ts";
import { Rate } from "./rate.ts";
import type { Env, Replica } from "./replica.ts";
import { allowOnly, Rejection, send, sendRejection } from "./reply.ts";

const REQUESTS_PER_MINUTE = 6000;
const METADATA_PATH = "/.well-known/oauth-protected-resource";

/** Finds out who is calling and holds them to their limits, before any of the body is read. */
const admission = ({ config, principals, openRequests }: Replica): MiddlewareHandler<Env> => {
  const { requestsPerMinute = config.auth && REQUESTS_PER_MINUTE, requestsAtOnce } = config.limits;
  const rate = requestsPerMinute ? new Rate(requestsPerMinute, "requests") : undefined;
  return async (c, next) => {
    const principal = await principals.of(c.env.incoming);
    const { id } = principal.caller;
    if (c.env.outgoing.destroyed) return RESPONSE_ALREADY_SENT;
    rate?.spend(id);
    const open = openRequests.get(id) ?? 0;
    if (open >= requestsAtOnce) throw new Rejection(429, "You have too many requests open.");
    openRequests.set(id, open + 1);
    c.env.outgoing.on("close", () => {
      const left = (openRequests.get(id) ?? 1) - 1;
      if (left > 0) openRequests.set(id, left);
      else openRequests.delete(id);
    });
    c.set("principal", principal);
    return next();
  };
};

const preflight: Handler<Env> = ({ env, req }) => {
  const asked = req.header("access-control-request-headers") ?? "";
  return send(env.outgoing, 200, "", {
    "access-control-allow-methods": "POST, GET, DELETE",
    "access-control-allow-headers": /^[\w, -]*$/.test(asked) ? asked : "",
  });
};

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

  /** RFC 9728, for the whole address and for each server's path. */
  const metadata: Handler<Env> = ({ env, req }) => {
    allowOnly(req.method, "GET");
    return send(env.outgoing, 200, {
      resource: site.baseOf(env.incoming) + req.path.slice(METADATA_PATH.length),
      authorization_servers: config.auth?.jwt && [config.auth.jwt.issuer],
      bearer_methods_supported: ["header"],
    });
  };

  // The path is taken as it was sent, so that `/x/../metrics` cannot get round a rule in the operator's proxy.
  const app = new Hono<Env>({ getPath: (_, options): string => options?.env?.incoming.url?.split("?")[0] ?? "" })
    .use(countRequests(replica, folders))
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
