import { isIP } from "node:net";
import { z } from "zod";
import { isSecureUrl } from "../../base/secure-url.ts";
import { choice, closed } from "./problems.ts";

// TRACE is missing on purpose: its answer is the request, with the credential in it.
export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] as const;

const HOST = /^(?:https?:\/\/)?(?:(?:\*\.(?=[\w-]+\.))?[\w-]+(?:\.[\w-]+)*|\[[\da-f:.]+\])(?::\d{1,5})?\/?$/i;

const withScheme = (text: string): string => (text.includes("://") ? text : `https://${text}`);

const host = z
  .string()
  .refine(
    (text) => HOST.test(text) && URL.canParse(withScheme(text)),
    "this is not a host\nwrite it like https://api.example.com or *.example.com, and put any path under `paths`",
  )
  .transform((text) => new URL(withScheme(text)).origin);

const isRange = (text: string): boolean => {
  const [, address = "", bits = "0"] = /^([\da-f:.]+)(?:\/(\d{1,3}))?$/i.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
};

const credential = closed({
  env: z
    .string()
    .regex(/^[a-z_]\w*$/i, "this is not a variable's name\ngive the name, such as API_KEY, and never the value")
    .optional()
    .describe("The variable that holds it. In the sandbox, that variable holds a stand-in."),
  from: choice("file", ["npmrc", "netrc"])
    .optional()
    .describe("In place of env: the login that your own file holds for this host, if it holds one."),
  header: z
    .string()
    .regex(/^[a-z][\w-]*$/i, "this is not a header's name\ngive one such as X-Api-Key")
    .optional()
    .describe("The default is Authorization."),
  scheme: choice("scheme", ["bearer", "plain", "basic"])
    .optional()
    .describe("The default is bearer for Authorization, and plain for any other header."),
  username: z
    .string()
    .regex(/^[^:]+$/, "this is not a user's name\ngive one with no colon")
    .optional()
    .describe("For basic. The default is x-access-token."),
});

const entry = closed({
  host: host.describe("Scheme, host and port. The default scheme is https."),
  methods: z.array(choice("method", METHODS)).min(1).optional().describe("The default is all."),
  paths: z
    .array(z.string().regex(/^\/[^\s?#]*$/, "this is not a path\nwrite it like /v1/*, with no query"))
    .min(1)
    .optional()
    .describe("Patterns with * are allowed. The default is all."),
  addresses: z
    .array(z.string().refine(isRange, "this is not an address\nwrite it like 10.1.2.3 or 10.1.0.0/16"))
    .min(1)
    .optional()
    .describe("What the host must resolve to. The default is any public address."),
  credential: credential.optional().describe("What the proxy attaches on the way out."),
  model: z.boolean().optional().describe("This is the agent's own model, which may be sent a secret that it has read."),
}).superRefine(({ host: origin, paths, addresses, credential: attached, model }, context) => {
  const complain = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
  if (attached && (attached.env === undefined) === (attached.from === undefined))
    complain("credential", "a credential comes from one place\ngive either `env` or `from`");
  if (attached?.from && Object.keys(attached).some((key) => key !== "from" && key !== "env"))
    complain("credential", "the file says how its login is sent\ngive `from` alone");
  if (attached && origin.includes("*")) complain("host", "a credential belongs to one host\ngive its name, with no *");
  if (attached && origin.startsWith("http:") && !isSecureUrl(origin) && !addresses)
    complain("host", "the credential would travel unencrypted\nuse https, or list the host's `addresses`");
  if (model && !(attached?.env && paths))
    complain("model", "a secret may go only to your own account's model\ngive `credential` and `paths` too");
});

export const egressSchema = z.array(entry);

export const repositorySchema = closed({
  url: z
    .string()
    .min(1, "this is empty\ngive the address, such as https://github.com/acme/shop")
    .describe("Its web address, such as https://github.com/acme/shop, or the path of a repository on this machine."),
  push: z
    .boolean()
    .optional()
    .describe("It may see the project, so pushes, pull requests and comments need no question."),
});

export type Repository = z.output<typeof repositorySchema>;
export type EgressEntry = z.output<typeof entry>;
export type CredentialRule = z.output<typeof credential>;
