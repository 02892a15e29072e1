import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import { asOperator } from "../../guard/operator.ts";
import { inspectToken, isTokenId, type Link, narrowToken } from "../../guard/tokens/chain.ts";
import { checkToken } from "../../guard/tokens/check.ts";
import { hasPassed, timeOf } from "../../guard/tokens/expiry.ts";
import type { Tokens } from "../../guard/tokens/tokens.ts";
import { colour, EXIT, type ExitCode, print, printJson } from "../terminal.ts";
import { argsFrom, grantsFrom, keysFrom, tokenFrom } from "../token-input.ts";

const SHOWN_LENGTH = 4000;

interface Flags {
  readonly given?: string | undefined;
  readonly subject?: string;
  readonly grants?: string;
  readonly expires?: string;
  readonly conversation?: string;
  readonly tool?: string;
  readonly args?: string;
  readonly keys?: string;
  readonly retire?: string;
  readonly json?: boolean;
}

interface Report {
  readonly json: object;
  readonly lines: readonly string[];
  readonly failed?: boolean;
}

/** A revocation in a mistyped folder would revoke nothing, so only `issue` and `keys` may start a new one. */
const existing = <T>(work: (tokens: Tokens) => Promise<T>): Promise<T> => asOperator(({ tokens }) => work(tokens));

const existingOrNew = <T>(work: (tokens: Tokens) => Promise<T>): Promise<T> =>
  asOperator(({ tokens }) => work(tokens), { asItIs: true });

const future = (expires: string): string => {
  if (hasPassed(timeOf(expires)))
    throw new SluicegateError("input/bad-time", "--expires is in the past", "give a later time");
  return expires;
};

const made = (token: string): Report => ({ json: { token, ...inspectToken(token) }, lines: [token] });

const describeLink = ({ id, subject, expires, grants }: Link, index: number): string[] => [
  `${index === 0 ? "issued to" : "narrowed for"} ${printable(subject)}, until ${expires} ${colour.dim(id)}`,
  ...grants.map(({ tool, args, uses, expires: until }) => {
    const terms = [
      tool,
      args && JSON.stringify(args),
      uses !== undefined && plural(uses, "use"),
      until && `until ${until}`,
    ];
    return `  ${printable(terms.filter(Boolean).join("  "), SHOWN_LENGTH)}`;
  }),
];

const ACTIONS = {
  issue: async ({ subject = "", grants = "", expires = "", conversation }): Promise<Report> => {
    const issue = { subject, grants: grantsFrom(grants), expires: future(expires), conversation };
    return made(await existingOrNew((tokens) => tokens.issue(issue)));
  },
  narrow: async ({ given, subject = "", grants = "", expires }): Promise<Report> => {
    const narrowing = { subject, grants: grantsFrom(grants), expires: expires && future(expires) };
    return made(await narrowToken(await tokenFrom(given), narrowing));
  },
  inspect: async ({ given }): Promise<Report> => {
    const info = inspectToken(await tokenFrom(given));
    const bound = info.conversation === undefined ? [] : [`only in the conversation ${printable(info.conversation)}`];
    const caveat = "A call must fit every link. Nothing was verified: `sluicegate token check` does that.";
    return { json: info, lines: [...info.chain.flatMap(describeLink), ...bound, caveat] };
  },
  check: async ({ given, tool = "", args = "", keys }): Promise<Report> => {
    const call = { tool, args: argsFrom(args) };
    const token = await tokenFrom(given);
    const checked = await (keys ? checkToken(token, call, keysFrom(keys)) : existing((own) => own.check(token, call)));
    const verdict = checked.allowed ? colour.green("The token covers this call.") : colour.red("Refused:");
    return {
      json: checked,
      lines: [verdict, ...checked.reasons.map(({ text }) => `  ${text}`)],
      failed: !checked.allowed,
    };
  },
  revoke: async ({ given }): Promise<Report> => {
    const token = await tokenFrom(given);
    await existing((tokens) => tokens.revoke(token));
    const id = isTokenId(token) ? token : inspectToken(token).id;
    return { json: { revoked: id }, lines: [`Revoked ${id}, and every token narrowed from it.`] };
  },
  keys: async ({ retire }): Promise<Report> => {
    if (retire !== undefined) await existing((tokens) => tokens.retire(retire));
    const json = await existingOrNew((tokens) => tokens.keys());
    return { json, lines: json.keys.map(({ kid }, index) => `${kid}  ${index === 0 ? "signs" : "only verifies"}`) };
  },
  rotate: async (): Promise<Report> => {
    const key = await existing((tokens) => tokens.rotate());
    const next = "Give tool servers the new `token keys --json`. End an old key with `token keys --retire ID`.";
    return { json: { key }, lines: [`${key} signs from now on.`, next] };
  },
} satisfies Record<string, (flags: Flags) => Promise<Report>>;

export type Action = keyof typeof ACTIONS;

export const token = async (action: Action, flags: Flags): Promise<ExitCode> => {
  const { json, lines, failed } = await ACTIONS[action](flags);
  if (flags.json) printJson(json);
  else print(...lines);
  return failed ? EXIT.findings : EXIT.fine;
};
