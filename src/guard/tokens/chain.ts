import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import type { Grant } from "../../kernel/grant.ts";
import { boundIn, delegationIn } from "../../kernel/pins.ts";
import { parseGrants } from "../policy/policy.ts";
import { grantSchema } from "../policy/schema.ts";
import { type Expiry, timeOf } from "./expiry.ts";
import {
  digestOf,
  isKey,
  isSignedBy,
  newSecret,
  type PublicKeys,
  publicOf,
  readClaims,
  type Signer,
  sign,
} from "./signing.ts";

// sgt1~LINK~…~SECRET. Each link names the key that may sign the next, and SECRET is the private half of the last one.
// Without it no link can be added, and a shorter chain needs a secret that the holder was never given.

const PREFIX = "sgt1";
const TYPE = "sluicegate-token";
export const MAX_TOKEN_LENGTH = 65_536;
export const MAX_LINKS = 16;

const nameSchema = z.string().min(1).max(256);
const claimsSchema = z.strictObject({
  subject: nameSchema,
  grants: z.array(grantSchema),
  expires: z.iso.datetime(),
  next: z.string().refine(isKey),
  parent: z.string().optional(),
  conversation: nameSchema.optional(),
});

export interface Link {
  /** A hash of what was signed. Revoking it revokes every token that holds this link. */
  readonly id: string;
  readonly subject: string;
  readonly grants: readonly Grant[];
  readonly expires: string;
  /** The issuer's key. Only the first link has one. */
  readonly key?: string | undefined;
}

export interface TokenInfo {
  /** That of its last link. */
  readonly id: string;
  readonly subject: string;
  /** The earliest of its links'. */
  readonly expires: string;
  readonly conversation?: string | undefined;
  /** Who delegated to whom, starting from the user. */
  readonly chain: readonly Link[];
}

export interface Narrowing {
  /** Who it is for. */
  readonly subject: string;
  readonly grants: readonly Grant[];
  readonly expires?: Expiry | undefined;
}

export interface Issue extends Narrowing {
  readonly expires: Expiry;
  /** The only conversation in which it may be used. No narrowing can change that. */
  readonly conversation?: string | undefined;
}

const FLAWS = {
  malformed: ["this is not a well-formed token", `pass it whole and unchanged; it starts with ${PREFIX}~`],
  "unknown-key": ["the token's key is unknown or retired", "get the current keys, or have a new token issued"],
  "bad-signature": ["the token's signature does not hold", "it was altered or forged; have a new one issued"],
  "not-the-holder": ["the token does not end in its own secret", "a narrowing cannot be taken off; pass it whole"],
  "token-expired": ["the token has expired", "have a new one issued"],
  "token-revoked": ["the token, or one that it was narrowed from, is revoked", "have a new one issued"],
  "other-conversation": ["the token belongs to another conversation", "leave out `id`, or issue one for this one"],
} as const;

export type Flaw = keyof typeof FLAWS;

export class TokenError extends SluicegateError {
  override readonly name: string = "TokenError";
  readonly flaws: readonly Flaw[];

  constructor(flaw: Flaw, ...more: readonly Flaw[]) {
    super("token/rejected", [flaw, ...more].map((each) => FLAWS[each][0]).join("; "), FLAWS[flaw][1]);
    this.flaws = [flaw, ...more];
  }
}

export const describeFlaw = (flaw: Flaw): string => FLAWS[flaw][0];

interface Parsed {
  readonly info: TokenInfo;
  readonly signed: readonly { readonly jws: string; readonly next: string }[];
  readonly secret: string;
}

// The "t" keeps an id from starting with a dash, which a command line would take for an option.
const idOf = (jws: string): string => `t${digestOf(jws.slice(0, jws.lastIndexOf(".")))}`;

export const isTokenId = (text: string): boolean => /^t[\w-]{43}$/.test(text);

const parse = (token: string): Parsed => {
  const [prefix, ...parts] = typeof token === "string" && token.length <= MAX_TOKEN_LENGTH ? token.split("~") : [];
  const secret = parts.pop() ?? "";
  if (prefix !== PREFIX || !isKey(secret) || parts.length > MAX_LINKS) throw new TokenError("malformed");
  const links = parts.map((jws, index) => {
    const read = readClaims(jws, TYPE, claimsSchema);
    const isFirst = index === 0;
    if (read === undefined || isFirst !== (read.kid !== undefined)) throw new TokenError("malformed");
    const { parent, conversation } = read.claims;
    const follows = isFirst ? parent === undefined : parent === idOf(parts[index - 1] ?? "");
    if (!follows || (!isFirst && conversation !== undefined)) throw new TokenError("malformed");
    return { ...read.claims, jws, id: idOf(jws), key: read.kid };
  });
  const [first, last] = [links[0], links.at(-1)];
  if (first === undefined || last === undefined) throw new TokenError("malformed");
  const expires = new Date(Math.min(...links.map((link) => Date.parse(link.expires)))).toISOString();
  const chain = links.map(({ id, subject, grants, expires, key }) => ({ id, subject, grants, expires, key }));
  const info = { id: last.id, subject: last.subject, expires, conversation: first.conversation, chain };
  return { info, signed: links, secret };
};

/** What a token says of itself. Nothing is verified. */
export const inspectToken = (token: string): TokenInfo => parse(token).info;

const requireHolder = ({ signed, secret }: Parsed): void => {
  if (publicOf(secret) !== signed.at(-1)?.next) throw new TokenError("not-the-holder");
};

/** Throws unless the whole chain comes from one of these keys. Expiry and revocation are the caller's to check. */
export const authenticate = async (token: string, { keys }: PublicKeys): Promise<TokenInfo> => {
  const parsed = parse(token);
  let key = keys.find(({ kid }) => kid === parsed.info.chain[0]?.key)?.x;
  if (key === undefined) throw new TokenError("unknown-key");
  for (const { jws, next } of parsed.signed) {
    if (!(await isSignedBy(jws, key))) throw new TokenError("bad-signature");
    key = next;
  }
  requireHolder(parsed);
  return parsed.info;
};

const extend = async (
  links: readonly string[],
  signer: Signer,
  { subject, grants, expires, conversation }: Issue,
  parent?: string,
): Promise<string> => {
  if (![subject, conversation ?? subject].every((name) => nameSchema.safeParse(name).success))
    throw new SluicegateError(
      "input/invalid",
      "a subject or a conversation is a name of 1 to 256 characters",
      "give one",
    );
  const checked = parseGrants(grants);
  const pins = checked.flatMap(({ args = {} }) => Object.values(args));
  if (pins.some((pin) => boundIn(pin)?.total !== undefined || delegationIn(pin)))
    throw new SluicegateError(
      "input/invalid",
      "a tool server could not check a total or a delegation in a token",
      "give `max` and `uses`, or pin the values",
    );
  const secret = newSecret();
  const claims = { subject, grants: checked, expires: timeOf(expires), parent, conversation };
  const token = [PREFIX, ...links, await sign(TYPE, { ...claims, next: publicOf(secret) }, signer), secret].join("~");
  if (links.length < MAX_LINKS && token.length <= MAX_TOKEN_LENGTH) return token;
  const problem = `a token holds at most ${MAX_LINKS} links and ${MAX_TOKEN_LENGTH} characters`;
  throw new SluicegateError("input/invalid", problem, "use fewer grants or a pattern, or narrow an earlier token");
};

export const mint = (signer: Signer, issue: Issue): Promise<string> => extend([], signer, issue);

/** A token that covers only what both `token` and `grants` cover. It needs no key, store or network. */
export const narrowToken = async (token: string, { subject, grants, expires }: Narrowing): Promise<string> => {
  const parsed = parse(token);
  requireHolder(parsed);
  const { info, signed, secret } = parsed;
  const links = signed.map(({ jws }) => jws);
  return extend(links, { secret }, { subject, grants, expires: expires ?? info.expires }, info.id);
};
