import type { IncomingMessage, ServerResponse } from "node:http";
import type { Registry } from "prom-client";
import { messageOf } from "../../../base/errors.ts";
import { TooLarge } from "../../../base/http.ts";
import { printable } from "../../../base/printable.ts";
import type { Guard } from "../../../guard/guard.ts";
import { TokenError } from "../../../guard/tokens/chain.ts";
import type { Connect } from "../upstream.ts";
import { INTERNAL_ERROR } from "../wire.ts";
import { Backend } from "./backend.ts";
import type { Config } from "./config.ts";
import { Endpoint } from "./endpoint.ts";
import { BadBearer } from "./jwt.ts";
import { handleLogin, showCode } from "./login.ts";
import { CALLBACK_PATH } from "./oauth.ts";
import { Operations } from "./operations.ts";
import type { Pool } from "./pool.ts";
import { METADATA_PATH, Principals } from "./principals.ts";
import { Rate } from "./rate.ts";
import { allowOnly, Rejection, sendJson, sendRejection, sendText } from "./reply.ts";
import { Site } from "./site.ts";

const REQUESTS_PER_MINUTE = 6000;

export interface ServeOptions {
  readonly config: Config;
  readonly guard: Guard;
  readonly registry: Registry;
  /** For a server named on the command line, in place of what the config would give it. */
  readonly connect?: Connect | undefined;
  readonly warn: (text: string) => void;
}

/** Takes each request through the checks at the door, to whatever answers it. */
export class Router {
  draining = false;
  readonly backends: readonly Backend[];
  readonly principals: Principals;
  readonly #options: ServeOptions;
  readonly #site: Site;
  readonly #endpoint: Endpoint;
  readonly #operations: Operations;
  readonly #rate: Rate | undefined;
  readonly #paths = new Map<string, Backend>();
  /** How many requests each caller has open. */
  readonly #atOnce = new Map<string, number>();

  constructor(options: ServeOptions, pool: Pool) {
    const { config, guard, registry, connect, warn } = options;
    const { requestsPerMinute = config.auth && REQUESTS_PER_MINUTE, messageMb } = config.limits;
    this.#options = options;
    this.#site = new Site(config);
    this.principals = new Principals(config, guard, this.#site);
    this.backends = Object.entries(config.servers).map(
      ([name, server]) => new Backend(name, server, config, guard, connect),
    );
    this.#operations = new Operations(config, guard, registry, pool);
    this.#rate = requestsPerMinute ? new Rate(requestsPerMinute, "requests") : undefined;
    this.#endpoint = new Endpoint({
      pool,
      warn,
      maxMessageBytes: messageMb * 1e6,
      confirm: (principal): Promise<void> => this.principals.confirm(principal),
      isDraining: (): boolean => this.draining,
    });
    for (const backend of this.backends)
      for (const folder of this.backends.length === 1 ? ["", `/${backend.name}`] : [`/${backend.name}`])
        this.#paths.set(`${folder}/mcp`, backend).set(`${folder}/login`, backend);
  }

  get hasOpenRequests(): boolean {
    return this.#atOnce.size > 0;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = "", ...query] = (request.url ?? "").split("?");
    const backend = this.#paths.get(path);
    response.once("close", () => this.#operations.count(backend?.name ?? "", response.statusCode));
    try {
      // A probe comes by whatever address the replica has, and learns nothing else.
      if (path === "/healthz") return sendText(response, 200, "alive\n");
      if (path === "/readyz") return await this.#sendReadiness(response);
      this.#site.check(request, response);
      if (request.method === "OPTIONS") return this.#preflight(request, response);
      if (backend) return await this.#admit(request, response, path, backend);
      if (path === "/metrics") return await this.#operations.sendMetrics(request, response);
      if (path === CALLBACK_PATH) return showCode(query.join("?"), response);
      this.#sendMetadata(request, response, path);
    } catch (error) {
      if (!response.destroyed) sendRejection(response, this.#rejectionFor(error, request, path));
    }
  }

  async #admit(request: IncomingMessage, response: ServerResponse, path: string, backend: Backend): Promise<void> {
    const principal = await this.principals.of(request, path.replace(/login$/, "mcp"));
    const { id } = principal.caller;
    if (response.destroyed) return;
    this.#rate?.spend(id);
    const open = this.#atOnce.get(id) ?? 0;
    if (open >= this.#options.config.limits.requestsAtOnce)
      throw new Rejection(429, "You have too many requests open.", { headers: { "retry-after": "1" } });
    this.#atOnce.set(id, open + 1);
    response.once("close", () => {
      const left = (this.#atOnce.get(id) ?? 1) - 1;
      if (left > 0) this.#atOnce.set(id, left);
      else this.#atOnce.delete(id);
    });
    if (path.endsWith("/mcp")) return this.#endpoint.handle(request, response, principal, backend);
    await this.principals.confirm(principal);
    return handleLogin(request, response, { backend, principal, base: this.#site.baseOf(request) });
  }

  async #sendReadiness(response: ServerResponse): Promise<void> {
    if (this.draining) sendText(response, 503, "shutting down\n");
    else if (await this.#operations.storeWorks()) sendText(response, 200, "ready\n");
    else sendText(response, 503, "the store cannot be used\n");
  }

  #preflight({ headers }: IncomingMessage, response: ServerResponse): void {
    const asked = headers["access-control-request-headers"] ?? "";
    sendText(response, 200, "", {
      "access-control-allow-methods": "POST, GET, DELETE",
      "access-control-allow-headers": /^[\w, -]*$/.test(asked) ? asked : "",
    });
  }

  /** RFC 9728, for the whole address and for each server's path. */
  #sendMetadata(request: IncomingMessage, response: ServerResponse, path: string): void {
    const { auth } = this.#options.config;
    const resource = path.slice(METADATA_PATH.length);
    const isKnown = resource === "" || (this.#paths.has(resource) && resource.endsWith("/mcp"));
    if (!auth || !path.startsWith(METADATA_PATH) || !isKnown)
      throw new Rejection(404, `Nothing is here. Use ${this.backends.length === 1 ? "/mcp" : "/SERVER/mcp"}.`);
    allowOnly(request.method, "GET");
    sendJson(response, 200, {
      resource: this.#site.baseOf(request) + resource,
      authorization_servers: auth.jwt && [auth.jwt.issuer],
      bearer_methods_supported: ["header"],
    });
  }

  #rejectionFor(error: unknown, request: IncomingMessage, path: string): Rejection {
    if (error instanceof Rejection) return error;
    if (error instanceof TooLarge) return new Rejection(413, "The message is too large. It was not passed on.");
    if (error instanceof BadBearer || error instanceof TokenError)
      return this.principals.challenge(request, path.replace(/login$/, "mcp"), error.message);
    // The cause may name the database or the identity provider, so it is for the operator.
    this.#options.warn(`could not serve a request: ${printable(messageOf(error), 500)}`);
    return new Rejection(503, "The gateway could not check this request, so it did NOT happen. Try again soon.", {
      code: INTERNAL_ERROR,
      headers: { "retry-after": "1" },
    });
  }
}
