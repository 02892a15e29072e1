import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Handler, MiddlewareHandler } from "hono";
import type { HonoOptions } from "hono/hono-base";
import type { Registry } from "prom-client";
import type { Guard } from "../../guard/guard.ts";
import type { Access } from "./access.ts";
import type { Principal, Principals } from "./principals.ts";
import { Rate } from "./rate.ts";
import { Rejection, send } from "./reply.ts";
import type { Site } from "./site.ts";

const REQUESTS_PER_MINUTE = 6000;

/** The parts that every running server has. */
export interface Service {
  readonly config: Access;
  readonly guard: Guard;
  readonly registry: Registry;
  readonly site: Site;
  readonly principals: Principals;
  /** How many requests each caller has open. */
  readonly openRequests: Map<string, number>;
  isDraining: boolean;
}

/** What Hono hands to each route. */
export type Env = { Bindings: HttpBindings; Variables: { principal: Principal } };

/** So that `/x/../metrics` cannot get round a rule in the operator's proxy. */
export const PATH_AS_SENT: HonoOptions<Env> = {
  getPath: (_, options): string => options?.env?.incoming.url?.split("?")[0] ?? "",
};

/** Finds out who is calling and holds them to their limits, before any of the body is read. */
export const admission = ({ config, principals, openRequests }: Service): MiddlewareHandler<Env> => {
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

export const preflight: Handler<Env> = ({ env, req }) => {
  const asked = req.header("access-control-request-headers") ?? "";
  return send(env.outgoing, 200, "", {
    "access-control-allow-methods": "POST, GET, DELETE",
    "access-control-allow-headers": /^[\w, -]*$/.test(asked) ? asked : "",
  });
};
