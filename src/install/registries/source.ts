import { withoutLogin } from "../../doors/sandbox/toolchains/logins.ts";
import type { EgressEntry } from "../../guard/policy/egress-schema.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";

/** The requests that installs make below one address. */
export interface Source {
  /** Its path ends in a slash. */
  readonly url: URL;
  /** Patterns, from that path on. */
  readonly paths: readonly string[];
  readonly methods: NonNullable<EgressEntry["methods"]>;
  /** Where a login for it may be. */
  readonly logins: readonly ("npmrc" | "netrc")[];
}

const VARIABLE = /\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)/g;
/** A repository's file could otherwise have any secret written into the policy, as a part of an address. */
const NAMES_A_REGISTRY = /(?:registry|index|mirror)(?:_url|_host|_server)?$/i;

/** Undefined unless it is a web address. It never has a login. */
export const addressOf = (written: string, { env }: Machine): URL | undefined => {
  const expanded = written.trim().replace(VARIABLE, (whole, braced, fallback, bare) => {
    const name = braced ?? bare;
    return (NAMES_A_REGISTRY.test(name) ? env[name] : undefined) ?? fallback ?? whole;
  });
  const text = withoutLogin(expanded) ?? "";
  if (!/^https?:\/\/[^\s$*]+$/i.test(text) || !URL.canParse(text)) return undefined;
  const { origin, pathname } = new URL(text);
  return new URL(`${origin}${pathname.replace(/\/?$/, "/")}`);
};

export const addressesOf = (written: readonly string[], machine: Machine): URL[] =>
  written.flatMap((text) => addressOf(text, machine) ?? []);

export const downloads = (url: URL | string, paths = ["*"], logins: Source["logins"] = []): Source => ({
  url: new URL(url),
  paths,
  methods: ["GET", "HEAD"],
  logins,
});

/** The values of those variables whose names match. */
export const variables = ({ env }: Machine, names: RegExp): string[] =>
  Object.entries(env).flatMap(([name, value]) => (value && names.test(name) ? [value] : []));

export const wordsOf = (texts: readonly string[]): string[] => texts.flatMap((text) => text.match(/\S+/g) ?? []);
