import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import { asOperator } from "../../guard/operator.ts";
import { inspectToken, isTokenId, type Link, narrowToken } from "../../guard/tokens/chain.ts";
import { checkToken } from "../../guard/tokens/check.ts";
import { isPast, timeOf } from "../../guard/tokens/expiry.ts";
import type { Tokens } from "../../guard/tokens/tokens.ts";
import { AS_JSON, type Flags, type Options } from "../options.ts";
import { colour, type ExitCode, report } from "../terminal.ts";
import { argsFrom, grantsFrom, keysFrom, tokenFrom } from "../token-input.ts";

const SHOWN_LENGTH = 4000;

export const examples = [
  "issue --subject sam --grants @grants.yaml",
  "check @token.txt --tool read_file",
  "revoke @token.txt",
];

const GRANTS = `a list in YAML or JSON, or @FILE: '[{ tool: read_file, args: { path: "/srv/*" } }]'`;
const EXPIRES = "a span such as 15m, 2h or 7d, or a time such as 2030-01-31T18:00:00Z";
const ON_TOKEN = { "[token]": "@FILE, or the token, which other users can see (default: stdin)", ...AS_JSON };
const ISSUE = {
  ...AS_JSON,
  "--subject <name>": { help: "the user whose request it serves", required: true },
  "--grants <grants>": { help: GRANTS, required: true },
  "--expires <when>": { help: EXPIRES, default: "1h" },
  "--conversation <name>": "the only conversation in which it may be used",
} satisfies Options;
const NARROW = {
  ...ON_TOKEN,
  "--subject <name>": { help: "who it is for", required: true },
  "--grants <grants>": { help: GRANTS, required: true },
  "--expires <when>": EXPIRES,
} satisfies Options;
const CHECK = {
  ...ON_TOKEN,
  "--tool <name>": { help: "the tool", required: true },
  "--args <json>": { help: "its arguments, or @FILE", default: "{}" },
  "--keys <file>": "use only this output of `token keys --json`, and no state folder",
} satisfies Options;
const KEYS = { ...AS_JSON, "--retire <id>": "first end all that an old key signed" };

/** A revocation in a mistyped folder would revoke nothing, so only `issue` and `keys` may start a new one. */
const withTokens = <T>(work: (tokens: Tokens) => Promise<T>, { mayCreate = false } = {}): Promise<T> =>
  asOperator(({ tokens }) => work(tokens), { asItIs: mayCreate });

const future = (expires: string): string => {
  if (isPast(timeOf(expires)))
    throw new SluicegateError("input/bad-time", "--expires is in the past", "give a later time");
  return expires;
};

const made = (token: string, flags: Flags<typeof AS_JSON>): ExitCode =>
  report(flags, { token, ...inspectToken(token) }, [token]);

const describeLink = ({ id, subject, expires, grants }: Link, index: number): string[] => [
  `${index === 0 ? "issued to" : "narrowed for"} ${printable(subject)}, until ${expires} ${colour.dim(id)}`,
  ...grants.map(({ tool, args, uses, expires: end }) => {
    const terms = [
      tool,
      args && JSON.stringify(args),
      uses !== undefined && plural(uses, "use"),
      end && `until ${end}`,
    ];
    return `  ${printable(terms.filter(Boolean).join("  "), SHOWN_LENGTH)}`;
  }),
];

const issue = async ({ subject, grants, expires, conversation, json }: Flags<typeof ISSUE>): Promise<ExitCode> => {
  const terms = { subject, grants: grantsFrom(grants), expires: future(expires), conversation };
  return made(await withTokens((tokens) => tokens.issue(terms), { mayCreate: true }), { json });
};

const narrow = async (given: string | undefined, flags: Flags<typeof NARROW>): Promise<ExitCode> => {
  const { subject, grants, expires } = flags;
  const terms = { subject, grants: grantsFrom(grants), expires: expires && future(expires) };
  return made(await narrowToken(await tokenFrom(given), terms), flags);
};

const inspect = async (given: string | undefined, flags: Flags<typeof ON_TOKEN>): Promise<ExitCode> => {
  const info = inspectToken(await tokenFrom(given));
  const bound = info.conversation === undefined ? [] : [`only in the conversation ${printable(info.conversation)}`];
  const caveat = "A call must fit every link. Nothing was verified: `sluicegate token check` does that.";
  return report(flags, info, [...info.chain.flatMap(describeLink), ...bound, caveat]);
};

const check = async (given: string | undefined, { tool, args, keys, json }: Flags<typeof CHECK>): Promise<ExitCode> => {
  const call = { tool, args: argsFrom(args) };
  const token = await tokenFrom(given);
  const checked = await (keys ? checkToken(token, call, keysFrom(keys)) : withTokens((own) => own.check(token, call)));
  const verdict = checked.allowed ? colour.green("The token covers this call.") : colour.red("Refused:");
  return report({ json }, checked, [verdict, ...checked.reasons.map(({ text }) => `  ${text}`)], checked.allowed);
};

const revoke = async (given: string | undefined, flags: Flags<typeof ON_TOKEN>): Promise<ExitCode> => {
  const token = await tokenFrom(given);
  await withTokens((tokens) => tokens.revoke(token));
  const id = isTokenId(token) ? token : inspectToken(token).id;
  return report(flags, { revoked: id }, [`Revoked ${id}, and every token narrowed from it.`]);
};

const listKeys = async ({ retire, json }: Flags<typeof KEYS>): Promise<ExitCode> => {
  if (retire !== undefined) await withTokens((tokens) => tokens.retire(retire));
  const found = await withTokens((tokens) => tokens.keys(), { mayCreate: true });
  const lines = found.keys.map(({ kid }, index) => `${kid}  ${index === 0 ? "signs" : "only verifies"}`);
  return report({ json }, found, lines);
};

const rotate = async (flags: Flags<typeof AS_JSON>): Promise<ExitCode> => {
  const key = await withTokens((tokens) => tokens.rotate());
  const next = "Give tool servers the new `token keys --json`. End an old key with `token keys --retire ID`.";
  return report(flags, { key }, [`${key} signs from now on.`, next]);
};

export const subcommands = {
  issue: { description: "sign grants, and print the token", options: ISSUE, action: issue },
  narrow: { description: "print a token that covers less; needs no key", options: NARROW, action: narrow },
  inspect: { description: "show who delegated what to whom, without verifying it", options: ON_TOKEN, action: inspect },
  check: { description: "exit 1, with every reason, unless the token covers a call", options: CHECK, action: check },
  revoke: {
    description: "end a token, given whole or by its id, and all narrowed from it",
    options: ON_TOKEN,
    action: revoke,
  },
  keys: { description: "list the public keys", options: KEYS, action: listKeys },
  rotate: { description: "sign with a new key; old ones verify until retired", options: AS_JSON, action: rotate },
};
