// What an operator's tools ask of a replica.

import type { Handler, MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import { Counter } from "prom-client";
import { secretFrom } from "./access.ts";
import type { Env, Service } from "./admission.ts";
import { Rejection, send } from "./reply.ts";

export const countRequests = (
  { registry }: Service,
  label: string,
  valueFor: (path: string) => string,
): MiddlewareHandler<Env> => {
  const requests = new Counter({
    name: "sluicegate_http_requests_total",
    help: `HTTP requests, by ${label} and status.`,
    labelNames: [label, "status"],
    registers: [registry],
  });
  return ({ env: { outgoing }, req }, next) => {
    outgoing.on("close", () => requests.inc({ [label]: valueFor(req.path), status: outgoing.statusCode }));
    return next();
  };
};

export const readiness = (replica: Service): Handler<Env> => {
  let checking: Promise<void> | undefined;
  return ({ env: { outgoing } }) => {
    if (replica.isDraining) return send(outgoing, 503, "shutting down\n");
    // Anyone can ask, so those who ask together share one look at the store.
    checking ??= replica.guard.checkHealth().finally(() => {
      checking = undefined;
    });
    return checking.then(
      () => send(outgoing, 200, "ready\n"),
      () => send(outgoing, 503, "the store cannot be used\n"),
    );
  };
};

export const metrics = ({ config, registry }: Service): Handler<Env> => {
  const scraper = config.metrics && `Bearer ${secretFrom(config.metrics, config.folder)}`;
  return async ({ env: { incoming, outgoing } }) => {
    if (!scraper && config.auth) throw new Rejection(404, "Metrics are off. The config's `metrics` turns them on.");
    if (scraper && !(await timingSafeEqual(scraper, incoming.headers.authorization ?? "")))
      throw new Rejection(401, "Send the config's `metrics` secret as a bearer.", {
        headers: { "www-authenticate": "Bearer" },
      });
    return send(outgoing, 200, await registry.metrics(), { "content-type": registry.contentType });
  };
};
