// The part of a server's config that says who can reach it. `serve` and `proxy` share it.

import { resolve } from "node:path";
import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { printable } from "../../base/printable.ts";
import { isSecureUrl, SECURE_URL_HELP } from "../../base/secure-url.ts";
import { choice, closed, either } from "../../guard/policy/problems.ts";

const MAX_SECRET_BYTES = 1_000_000;
// A shared secret would let whoever can verify a token also issue one.
const ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"] as const;

export const text = z.string().min(1, "this is empty\ngive a value");
export const address = z.string().refine(isSecureUrl, `this address cannot be used\n${SECURE_URL_HELP}`);
const origin = address.refine(
  (given) => !URL.canParse(given) || new URL(given).href === `${new URL(given).origin}/`,
  "this address has a path\ngive only the scheme, the host and the port",
);
export const variable = z.string().regex(/^[A-Za-z_]\w*$/, "this is not a variable's name\nuse letters, digits and _");
export const between = (least: number, most: number): z.ZodInt => {
  const message = `this number is out of range\ngive a whole number from ${least} to ${most}`;
  return z.int().min(least, message).max(most, message);
};

export const sourceSchema = either("write { env: VARIABLE } or { file: PATH }; never the secret itself", [
  closed({ env: variable }),
  closed({ file: text }),
]);

const jwtSchema = closed({
  issuer: address,
  audience: text,
  jwks: either("write { url: ADDRESS } or { file: PATH }", [closed({ url: address }), closed({ file: text })]),
  algorithms: z
    .array(choice("algorithm", ALGORITHMS))
    .min(1, "no algorithm is given\nwrite [RS256]")
    .default(["RS256"]),
  caller: choice("claim", ["sub", "email"]).default("sub"),
});

const authSchema = closed({
  tokens: z.boolean().default(false),
  jwt: jwtSchema.optional(),
}).refine(({ tokens, jwt }) => tokens || jwt, "this lets no one in\nadd tokens: true, or jwt");

export const COMMON_LIMITS = {
  requestsPerMinute: between(1, 1e9).optional(),
  failuresPerMinute: between(1, 1e9).default(30),
  requestsAtOnce: between(1, 1e5).default(256),
  drainSeconds: between(0, 3600).default(20),
};

export const listenSchema = (port: number): z.ZodType<{ host: string; port: number }> =>
  closed({ host: text.default("127.0.0.1"), port: between(0, 65_535).default(port) }).prefault({});

export const ACCESS_FIELDS = {
  version: z.literal(1, "the version is missing or unknown\nwrite version: 1"),
  policy: text.default("sluicegate.yaml"),
  url: origin.optional(),
  origins: z.array(origin).default([]),
  proxies: between(0, 10).default(0),
  auth: authSchema.optional(),
  metrics: sourceSchema.optional(),
};

export type Source = z.output<typeof sourceSchema>;
export type JwtConfig = z.output<typeof jwtSchema>;

export interface Access extends z.output<z.ZodObject<typeof ACCESS_FIELDS>> {
  readonly listen: { readonly host: string; readonly port: number };
  readonly limits: z.output<z.ZodObject<typeof COMMON_LIMITS>>;
  readonly ask?: "console" | "client" | undefined;
  /** Paths start from here. */
  readonly folder: string;
}

export const secretFrom = (source: Source, folder: string): string => {
  const [place, value] =
    "env" in source
      ? [source.env, process.env[source.env]]
      : [source.file, readText(resolve(folder, source.file), "input", MAX_SECRET_BYTES)];
  if (value?.trim()) return value.trim();
  throw new SluicegateError(
    "input/missing-credential",
    `${printable(place)} holds no secret`,
    "set it, or take it out of the config",
  );
};
