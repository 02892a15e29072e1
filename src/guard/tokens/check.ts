import { SluicegateError } from "../../base/errors.ts";
import { readArguments } from "../../base/values.ts";
import { type Allowance, type Ceiling, underCeiling } from "../../kernel/ceiling.ts";
import type { JsonObject } from "../../kernel/json.ts";
import type { Cause, Objection } from "../../kernel/objection.ts";
import { reasonFor } from "../approvals/wording.ts";
import { authenticate, describeFlaw, type Flaw, type Link, TokenError, type TokenInfo } from "./chain.ts";
import { type Expiry, isPast, timeOf } from "./expiry.ts";
import { realPathsFor } from "./real-paths.ts";
import type { PublicKeys } from "./signing.ts";

export interface TokenCall {
  readonly tool: string;
  readonly args?: unknown;
}

/** What a token cannot say of itself. */
export interface Circumstances {
  /** The ids of revoked tokens. */
  readonly revoked?: Iterable<string> | undefined;
  /** The ids of links and grants that are known to have expired, whatever the clock now says. */
  readonly expired?: readonly string[] | undefined;
  /** How often each id in `spends` has been spent. A call that needs a grant with `uses` needs this too. */
  readonly spent?: ReadonlyMap<string, number> | undefined;
  /** Where relative paths start. The default is the working folder. */
  readonly folder?: string | undefined;
  readonly now?: Expiry | undefined;
}

export interface Reason {
  readonly cause: Flaw | Cause;
  readonly argument?: string | undefined;
  /** It quotes no value. */
  readonly text: string;
}

export interface Checked {
  readonly allowed: boolean;
  readonly reasons: readonly Reason[];
  /** The counted grants that the call spends if it is made. */
  readonly spends: readonly string[];
  /** Undefined unless the signatures hold. */
  readonly token?: TokenInfo | undefined;
}

/** A link's grants are counted under its own id, so all tokens narrowed from it draw on the same uses. */
export const allowancesOf = ({ id, grants }: Link, tool: string): Allowance[] =>
  grants.map((grant, index) => ({ ...grant, id: `${id}/${index}` })).filter((grant) => grant.tool === tool);

export const ceilingOf = (
  chain: readonly Link[],
  tool: string,
  args: JsonObject,
  { revoked = [], expired = [], spent, folder = process.cwd(), now = new Date() }: Circumstances,
): Ceiling => {
  const time = Date.parse(timeOf(now));
  const lapseOf = ({ id, uses, expires }: Allowance): Allowance["lapsed"] => {
    if (isPast(expires, time) || expired.includes(id)) return "token-expired";
    return uses !== undefined && (spent?.get(id) ?? 0) >= uses ? "token-spent" : undefined;
  };
  const links = chain.map((link) => allowancesOf(link, tool).map((grant) => ({ ...grant, lapsed: lapseOf(grant) })));
  const gone = new Set(revoked);
  const faults: Cause[] = [];
  if (chain.some(({ id, expires }) => isPast(expires, time) || expired.includes(id))) faults.push("token-expired");
  if (chain.some(({ id }) => gone.has(id))) faults.push("token-revoked");
  return { links, faults, realPaths: realPathsFor(links.flat(), args, folder) };
};

const asReason = (each: Objection): Reason => ({ cause: each.cause, argument: each.argument, text: reasonFor(each) });

/** Checks one call against a token, with public keys alone, and gives every reason against it. It spends nothing. */
export const checkToken = async (
  token: string,
  call: TokenCall,
  { keys, ...circumstances }: PublicKeys & Circumstances,
): Promise<Checked> => {
  if (!Array.isArray(keys))
    throw new SluicegateError("input/bad-key", "there are no keys", "pass what `sluicegate token keys --json` prints");
  const info = await authenticate(token, { keys }).catch((error) => {
    if (error instanceof TokenError) return error;
    throw error;
  });
  if (info instanceof TokenError) {
    const reasons = info.flaws.map((cause) => ({ cause, text: `token: ${describeFlaw(cause)}` }));
    return { allowed: false, reasons, spends: [] };
  }
  const { tool } = call;
  const { json: args, defect } = readArguments(call.args);
  const ceiling = ceilingOf(info.chain, tool, args, circumstances);
  const faults = [...(defect ? [defect] : []), ...ceiling.faults];
  const { objections, spends } = underCeiling({ ...ceiling, faults }, tool, args);
  const allowed = objections.length === 0;
  if (allowed && spends.length > 0 && circumstances.spent === undefined) {
    const help = "pass a Map as `spent`, and add one to each id in `spends` when you make the call";
    throw new SluicegateError("input/invalid", "the token limits its uses, and nothing counts them", help);
  }
  return { allowed, reasons: objections.map(asReason), spends: allowed ? spends : [], token: info };
};
