import { dirname, resolve } from "node:path";
import { z } from "zod";
import { choice, closed } from "../../../guard/policy/problems.ts";
import { readYaml } from "../../../guard/policy/yaml.ts";
import {
  ACCESS_FIELDS,
  address,
  between,
  COMMON_LIMITS,
  listenSchema,
  type Source,
  sourceSchema,
  text,
  variable,
} from "../../http/access.ts";
import { isOwnHeader } from "../http-client.ts";

export const CONFIG_FILE = "gateway.yaml";

/** A policy names methods such as `resources/read` in the same way as a server's tools. */
const RESERVED = ["resources", "prompts", "completion", "sampling"];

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

const limitsSchema = closed({
  ...COMMON_LIMITS,
  messageMb: between(1, 400).default(10),
  sessions: between(1, 1e6).default(1000),
  sessionsPerCaller: between(1, 1e6).default(20),
  processes: between(1, 1e5).default(64),
  idleMinutes: between(1, 1440).default(10),
});

const nameSchema = z
  .string()
  .regex(/^[a-z\d][\w-]{0,39}$/i, "this cannot be a server's name\nuse up to 40 letters, digits, - and _")
  .refine((name) => !RESERVED.includes(name), "this name belongs to the protocol\nchoose another");

const sourcesOf = ({ credential, oauth }: ServerConfig): Source[] =>
  [...Object.values(credential?.callers ?? {}), credential?.shared, oauth?.clientSecret].flatMap((each) => each ?? []);

export const configSchema = closed({
  ...ACCESS_FIELDS,
  listen: listenSchema(8787),
  ask: choice("place to ask", ["console", "client"]).optional(),
  wholeContext: z.boolean().default(false),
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

export type ServerConfig = z.output<typeof serverSchema>;
export type OAuthConfig = z.output<typeof oauthSchema>;
export type Limits = z.output<typeof limitsSchema>;
/** Paths start from `folder`, and commands run there. */
export type Config = z.output<typeof configSchema> & { readonly folder: string };

/** It reads no secret, so that an audit can use it too. */
export const readConfig = (file: string): Config => ({
  ...readYaml(file, configSchema, "input"),
  folder: dirname(resolve(file)),
});
