import { dirname, resolve } from "node:path";
import { z } from "zod";
import { SluicegateError } from "../../../base/errors.ts";
import { readText } from "../../../base/files.ts";
import { printable } from "../../../base/printable.ts";
import { isSecureUrl, SECURE_URL_HELP } from "../../../base/secure-url.ts";
import { choice, closed, either } from "../../../guard/policy/problems.ts";
import { readYaml } from "../../../guard/policy/yaml.ts";
import { isOwnHeader } from "../http-client.ts";

export const CONFIG_FILE = "gateway.yaml";

const MAX_SECRET_BYTES = 1_000_000;
// A shared secret would let whoever can verify a token also issue one.
const ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"] as const;
/** A policy names methods such as `resources/read` in the same way as a server's tools. */
const RESERVED = ["resources", "prompts", "completion", "sampling"];

const text = z.string().min(1, "this is empty\ngive a value");
const address = z.string().refine(isSecureUrl, `this address cannot be used\n${SECURE_URL_HELP}`);
const origin = address.refine(
  (given) => !URL.canParse(given) || new URL(given).href === `${new URL(given).origin}/`,
  "this address has a path\ngive only the scheme, the host and the port",
);
const variable = z.string().regex(/^[A-Za-z_]\w*$/, "this is not a variable's name\nuse letters, digits and _");
const between = (least: number, most: number): z.ZodInt => {
  const message = `this number is out of range\ngive a whole number from ${least} to ${most}`;
  return z.int().min(least, message).max(most, message);
};

const sourceSchema = either("write { env: VARIABLE } or { file: PATH }; never the secret itself", [
  closed({ env: variable }),
  closed({ file: text }),
]);

const credentialSchema = closed({
  env: variable.optional(),
  header: z
    .string()
    .refine((name) => /^[\w-]+$/.test(name) && !isOwnHeader(name), "this header cannot be set\nname another")
    .optional(),
  callers: z.record(z.string(), sourceSchema).default({}),
  shared: sourceSchema.optional(),
});

const oauthSchema = closed({
  issuer: address,
  clientId: text.optional(),
  clientSecret: sourceSchema.optional(),
  scope: text.optional(),
}).refine(({ clientId, clientSecret }) => clientId || !clientSecret, "this secret has no client\nadd clientId");

const serverSchema = closed({
  command: z.array(z.string()).min(1, "this command is empty\nwrite it as [node, server.js]").optional(),
  url: address.optional(),
  env: z.record(variable, z.string()).optional(),
  inherit: z.array(variable).optional(),
  credential: credentialSchema.optional(),
  oauth: oauthSchema.optional(),
}).superRefine(({ command, url, env, inherit, credential, oauth }, context) => {
  const faults: [unknown, string[], string][] = [
    [!command === !url, [], "a server needs a command or a url, and not both\ngive one of them"],
    [url && (env || inherit), [env ? "env" : "inherit"], "a remote server has no environment\nremove this"],
    [url && credential?.env, ["credential", "env"], "a remote server's credential is a header\nuse header"],
    [
      command && credential && (!credential.env || credential.header),
      ["credential"],
      "a command's credential is a variable\nname it with env, and give no header",
    ],
    [command && oauth, ["oauth"], "OAuth is for a remote server\nuse credential"],
    [oauth && credential, ["oauth"], "this server has both oauth and credential\nkeep one of them"],
  ];
  for (const [applies, path, message] of faults) if (applies) context.addIssue({ code: "custom", path, message });
});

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

const limitsSchema = closed({
  messageMb: between(1, 400).default(10),
  requestsPerMinute: between(1, 1e9).optional(),
  failuresPerMinute: between(1, 1e9).default(30),
  requestsAtOnce: between(1, 1e5).default(256),
  sessions: between(1, 1e6).default(1000),
  sessionsPerCaller: between(1, 1e6).default(20),
  processes: between(1, 1e5).default(64),
  idleMinutes: between(1, 1440).default(10),
  drainSeconds: between(0, 3600).default(20),
});

const nameSchema = z
  .string()
  .regex(/^[a-z\d][\w-]{0,39}$/i, "this cannot be a server's name\nuse up to 40 letters, digits, - and _")
  .refine((name) => !RESERVED.includes(name), "this name belongs to the protocol\nchoose another");

const sourcesOf = ({ credential, oauth }: ServerConfig): Source[] =>
  [...Object.values(credential?.callers ?? {}), credential?.shared, oauth?.clientSecret].flatMap((each) => each ?? []);

export const configSchema = closed({
  version: z.literal(1, "the version is missing or unknown\nwrite version: 1"),
  policy: text.default("sluicegate.yaml"),
  listen: closed({ host: text.default("127.0.0.1"), port: between(0, 65_535).default(8787) }).prefault({}),
  url: origin.optional(),
  origins: z.array(origin).default([]),
  proxies: between(0, 10).default(0),
  auth: authSchema.optional(),
  ask: choice("place to ask", ["console", "client"]).optional(),
  wholeContext: z.boolean().default(false),
  metrics: sourceSchema.optional(),
  limits: limitsSchema.prefault({}),
  servers: z
    .record(nameSchema, serverSchema)
    .refine((servers) => Object.keys(servers).length > 0, "no server is given\nadd one, with a command or a url"),
}).superRefine(({ servers, metrics }, context) => {
  const sources = [...Object.values(servers).flatMap(sourcesOf), ...(metrics ? [metrics] : [])];
  const kept = sources.flatMap((source) => ("env" in source ? [source.env.toUpperCase()] : []));
  const message = "this variable is a credential that the gateway keeps\nremove it from inherit";
  for (const [name, { inherit = [] }] of Object.entries(servers))
    for (const [index, each] of inherit.entries())
      if (kept.includes(each.toUpperCase()) || /^SLUICEGATE_/i.test(each))
        context.addIssue({ code: "custom", path: ["servers", name, "inherit", index], message });
});

export type Source = z.output<typeof sourceSchema>;
export type ServerConfig = z.output<typeof serverSchema>;
export type OAuthConfig = z.output<typeof oauthSchema>;
export type JwtConfig = z.output<typeof jwtSchema>;
export type Limits = z.output<typeof limitsSchema>;
/** Paths start from `folder`, and commands run there. */
export type Config = z.output<typeof configSchema> & { readonly folder: string };

/** It reads no secret, so that an audit can use it too. */
export const readConfig = (file: string): Config => ({
  ...readYaml(file, configSchema, "input"),
  folder: dirname(resolve(file)),
});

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
