import { createHash, timingSafeEqual } from "node:crypto";
import { DAY_MS } from "../../base/durations.ts";
import { SluicegateError } from "../../base/errors.ts";
import type { Guard } from "../../guard/guard.ts";
import type { CredentialRule } from "../../guard/policy/egress-schema.ts";
import { CredentialFilter } from "./credential-filter.ts";
import { EGRESS_TOOL } from "./decision.ts";
import { Barred } from "./faults.ts";
import { carriesCredential } from "./foreign.ts";
import type { GitSetting } from "./git/settings.ts";
import { flattened, type Headers, without } from "./headers.ts";
import { entriesAt, type Target } from "./target.ts";

const LIFETIME_MS = 7 * DAY_MS;
// Masking a shorter one would damage replies that hold those characters by chance.
const USABLE = /^[ -~]{8,}$/;

const headerOf = ({ header = "authorization" }: CredentialRule): string => header.toLowerCase();

const written = (rule: CredentialRule, value: string): string => {
  const { scheme = headerOf(rule) === "authorization" ? "bearer" : "plain", username = "x-access-token" } = rule;
  if (scheme === "basic") return `Basic ${Buffer.from(`${username}:${value}`).toString("base64")}`;
  return scheme === "bearer" ? `Bearer ${value}` : value;
};

/** Clients differ in how they write a key. All but the key itself is thrown away. */
const keyIn = (header: string): string => {
  const [, scheme = "", rest = header] = /^(bearer|token|basic) +(.*)$/i.exec(header) ?? [];
  if (scheme.toLowerCase() !== "basic") return rest;
  const login = Buffer.from(rest, "base64").toString();
  return login.slice(login.indexOf(":") + 1);
};

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

const credentialFor = ({ env: name = "" }: CredentialRule, env: NodeJS.ProcessEnv): string => {
  const value = env[name]?.trim() ?? "";
  if (USABLE.test(value)) return value;
  throw new SluicegateError(
    "input/missing-credential",
    `the policy's egress needs a credential in ${name}, which is ${value ? "not 8 or more ASCII characters" : "not set"}`,
    `set ${name} outside the sandbox, or remove that credential from the policy`,
  );
};

/** Holds the real credentials, and exchanges the sandbox's stand-in for them. */
export class Keyring {
  /** Finds the real credentials. */
  readonly real: CredentialFilter;
  readonly standIns: CredentialFilter;
  readonly #guard: Guard;
  readonly #values: ReadonlyMap<CredentialRule, string>;
  readonly #token: string | undefined;

  private constructor(guard: Guard, values: ReadonlyMap<CredentialRule, string>, token: string | undefined) {
    this.#guard = guard;
    this.#values = values;
    this.#token = token;
    const logins = [...values].flatMap(([rule, value]) => /^Basic (.*)/.exec(written(rule, value))?.[1] ?? []);
    this.real = new CredentialFilter([...values.values(), ...logins]);
    this.standIns = new CredentialFilter(token === undefined ? [] : [token]);
  }

  static async open(guard: Guard, conversation: string, env: NodeJS.ProcessEnv): Promise<Keyring> {
    const { egress } = guard.policy;
    const values = new Map(
      egress.flatMap(({ credential: rule }) => (rule?.env ? [[rule, credentialFor(rule, env)] as const] : [])),
    );
    if (values.size === 0) return new Keyring(guard, values, undefined);
    const hosts = new Set(egress.flatMap(({ host, credential }) => (credential?.env ? [`${host}/*`] : [])));
    const token = await guard.tokens.issue({
      subject: "sandbox",
      grants: [{ tool: EGRESS_TOOL, args: { url: [...hosts] } }],
      expires: new Date(Date.now() + LIFETIME_MS).toISOString(),
      conversation,
    });
    return new Keyring(guard, values, token);
  }

  /** The stand-in under each credential's name. */
  environment(): Record<string, string> {
    return Object.fromEntries([...this.#values.keys()].map(({ env }) => [env, this.#token ?? ""]));
  }

  /** Git reads no such variable, so it is told which header to send. */
  gitConfig(): GitSetting[] {
    const settings = this.#guard.policy.egress.flatMap(({ host, credential: rule }): GitSetting[] =>
      rule?.scheme === "basic"
        ? [[`http.${host}/.extraHeader`, `${headerOf(rule)}: ${written(rule, this.#token ?? "")}`]]
        : [],
    );
    return [...new Map(settings)];
  }

  /** The headers in which a host takes one of the credentials. */
  headersAt(site: URL): string[] {
    return entriesAt(this.#guard.policy.egress, site).flatMap(({ credential }) =>
      credential?.env ? [headerOf(credential)] : [],
    );
  }

  /** The headers to send: without the stand-in, and with the entry's credential if it has one. */
  async exchange(
    headers: Headers,
    { site, path, query }: Target,
    credential: CredentialRule | undefined,
  ): Promise<Headers> {
    const slots = new Set(this.headersAt(site));
    const rest = without(headers, (name) => slots.has(name));
    if (this.standIns.finds([path + query, ...flattened(rest)].join("\n"))) throw new Barred("misplaced-stand-in");
    if (slots.size === 0) return rest;
    const keys = [...slots].flatMap((name) => headers.get(name) ?? []).map(keyIn);
    const token = this.#token ?? "";
    if (carriesCredential(rest, query) || !keys.every((key) => timingSafeEqual(digest(key), digest(token))))
      throw new Barred("foreign-credential");
    if (credential?.env === undefined) return rest;
    // Sent with no credential, it could be signed in by one that is hidden in its body.
    if (keys.length === 0) throw new Barred("no-stand-in");
    try {
      await this.#guard.tokens.verify(token);
    } catch {
      throw new Barred("lapsed-stand-in");
    }
    return new Map([...rest, [headerOf(credential), [written(credential, this.#values.get(credential) ?? "")]]]);
  }

  async revoke(): Promise<void> {
    if (this.#token !== undefined) await this.#guard.tokens.revoke(this.#token);
  }
}
