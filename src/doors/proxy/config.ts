import { dirname, resolve } from "node:path";
import type { z } from "zod";
import { closed } from "../../guard/policy/problems.ts";
import { readYaml } from "../../guard/policy/yaml.ts";
import { ACCESS_FIELDS, between, COMMON_LIMITS, listenSchema } from "../http/access.ts";

export const configSchema = closed({
  ...ACCESS_FIELDS,
  listen: listenSchema(7400),
  limits: closed({ ...COMMON_LIMITS, messageMb: between(1, 400).default(32) }).prefault({}),
});

export type Config = z.output<typeof configSchema> & { readonly folder: string };

export const readConfig = (file: string | undefined): Config =>
  file === undefined
    ? { ...configSchema.parse({ version: 1 }), folder: process.cwd() }
    : { ...readYaml(file, configSchema, "input"), folder: dirname(resolve(file)) };

/** What the command's options say. */
export interface Settings {
  readonly upstream: URL;
  /** Whether user and system messages hold nothing but the user's and the builder's own words. */
  readonly trustsMessages: boolean;
  /** Whether the builder wrote or reviewed the definition of each tool that has a contract. */
  readonly trustsDefinitions: boolean;
  /** The name of the model that writes mandates. */
  readonly planner?: string | undefined;
  readonly retries: number;
  /** How long a request is held open for a person's answer. */
  readonly waitMs: number;
}
