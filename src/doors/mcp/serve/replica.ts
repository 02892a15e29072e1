import type { HttpBindings } from "@hono/node-server";
import type { Registry } from "prom-client";
import type { Backend, BackendOptions } from "./backend.ts";
import type { Pool } from "./pool.ts";
import type { Principal, Principals } from "./principals.ts";
import type { Site } from "./site.ts";

export type ServeOptions = BackendOptions & { readonly registry: Registry };

/** The parts of one running gateway, which its routes share. */
export interface Replica extends ServeOptions {
  readonly site: Site;
  readonly principals: Principals;
  readonly backends: readonly Backend[];
  readonly pool: Pool;
  /** How many requests each caller has open. */
  readonly openRequests: Map<string, number>;
  isDraining: boolean;
}

/** What Hono hands to each route. */
export type Env = { Bindings: HttpBindings; Variables: { principal: Principal } };
