import type { Registry } from "prom-client";
import type { Service } from "../../http/admission.ts";
import type { Backend, BackendOptions } from "./backend.ts";
import type { Pool } from "./pool.ts";

export type ServeOptions = BackendOptions & { readonly registry: Registry };

/** The parts of one running gateway, which its routes share. */
export interface Replica extends ServeOptions, Omit<Service, keyof ServeOptions> {
  readonly backends: readonly Backend[];
  readonly pool: Pool;
}
