import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Counter, Gauge, type Registry } from "prom-client";
import type { Guard } from "../../../guard/guard.ts";
import { type Config, secretFrom } from "./config.ts";
import type { Pool } from "./pool.ts";
import { Rejection, sendText } from "./reply.ts";

const digestOf = (text: string): Buffer => hash("sha256", text, "buffer");

/** What an operator's tools ask of a replica. */
export class Operations {
  readonly #guard: Guard;
  readonly #registry: Registry;
  readonly #isLocal: boolean;
  readonly #scraper: Buffer | undefined;
  readonly #requests: Counter<"server" | "status">;
  #checking: Promise<boolean> | undefined;

  constructor({ auth, metrics, folder }: Config, guard: Guard, registry: Registry, pool: Pool) {
    this.#guard = guard;
    this.#registry = registry;
    this.#isLocal = auth === undefined;
    this.#scraper = metrics && digestOf(`Bearer ${secretFrom(metrics, folder)}`);
    this.#requests = new Counter({
      name: "sluicegate_http_requests_total",
      help: "HTTP requests, by server and status.",
      labelNames: ["server", "status"],
      registers: [registry],
    });
    const sessions: Gauge = new Gauge({
      name: "sluicegate_http_sessions",
      help: "Sessions that this replica has open toward servers.",
      registers: [registry],
      collect: (): void => sessions.set(pool.size),
    });
  }

  count(server: string, status: number): void {
    this.#requests.inc({ server, status });
  }

  /** Anyone can ask, so those who ask together share one look at the store. */
  storeWorks(): Promise<boolean> {
    this.#checking ??= this.#guard
      .checkHealth()
      .then(
        () => true,
        () => false,
      )
      .finally(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  async sendMetrics({ headers }: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!this.#scraper && !this.#isLocal)
      throw new Rejection(404, "Metrics are off. The config's `metrics` turns them on.");
    if (this.#scraper && !timingSafeEqual(this.#scraper, digestOf(headers.authorization ?? "")))
      throw new Rejection(401, "Send the config's `metrics` secret as a bearer.", {
        headers: { "www-authenticate": "Bearer" },
      });
    sendText(response, 200, await this.#registry.metrics(), { "content-type": this.#registry.contentType });
  }
}
