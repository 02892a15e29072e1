import { randomUUID } from "node:crypto";
import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { carried } from "../state/carried-label.ts";
import { hasPassed } from "../state/clock.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import { seeUntrusted } from "../state/requests.ts";
import { KEY } from "../state/row-names.ts";
import { contextOf } from "../state/state.ts";
import { type Expiry, timeOf } from "../tokens/expiry.ts";
import { publicKeysIn, signerIn } from "../tokens/keyring.ts";
import { isSignedBy, type PublicKey, readClaims, sign } from "../tokens/signing.ts";

const PREFIX = "sgm1~";
const TYPE = "sluicegate-message";
const MAX_BODY_LENGTH = 1_000_000;
/** JSON and Base64 can make eight characters of one. */
const MAX_MESSAGE_LENGTH = 10 * MAX_BODY_LENGTH;

const origin = z.strictObject({ name: z.string(), step: z.int() });
const parties = z.union([z.literal("everyone"), z.array(z.string())]);
const claimsSchema = z.strictObject({
  id: z.uuid(),
  from: z.string(),
  to: z.string(),
  expires: z.iso.datetime(),
  body: z.string(),
  label: z.strictObject({
    sources: z.array(origin),
    authors: parties,
    readers: parties,
    releasable: parties,
    secret: origin.nullable(),
    privateSince: origin.nullable(),
    heldSince: origin.nullable(),
  }),
});

export interface Outgoing {
  /** The id of the one conversation that can open it. */
  readonly to: string;
  readonly body: string;
  /** The default is five minutes. */
  readonly expires?: Expiry | undefined;
}

export interface OpenOptions {
  /** The keys of other state folders whose labels you believe. */
  readonly keys?: readonly PublicKey[] | undefined;
}

export interface Opened {
  readonly body: string;
  /** The conversation that signed it, or undefined if none did. */
  readonly from: string | undefined;
}

const refused = (problem: string, help = "have the sender sign a new one"): SluicegateError =>
  new SluicegateError("message/rejected", `the message ${problem}`, help);

const hasExpired = (
  { transaction }: ConversationRows,
  { id, expires }: { id: string; expires: string },
): Promise<boolean> => hasPassed(transaction, { knownAs: id, expires: Date.parse(expires) });

/** The label is the guard's record of the sender, never the sender's word. */
export const signMessage = async (rows: ConversationRows, { to, body, expires = "5m" }: Outgoing): Promise<string> => {
  if (typeof to !== "string" || to === "") throw refused("has no recipient", "give a conversation's id as `to`");
  if (typeof body !== "string" || body.length > MAX_BODY_LENGTH)
    throw refused("is not text of at most 1,000,000 characters", "pass a shorter string as `body`");
  const label = contextOf(rows.state);
  const claims = { id: randomUUID(), from: rows.address.name, to, expires: timeOf(expires), body, label };
  // From this first check on, it lapses even if no one tries to open it.
  await hasExpired(rows, claims);
  rows.record("message", { action: "signed", message: claims.id, step: rows.nextOrigin(TYPE).step }, { to });
  return PREFIX + (await sign(TYPE, claims, await signerIn(rows.transaction, rows.vault)));
};

export const openMessage = async (
  rows: ConversationRows,
  message: string,
  { keys = [] }: OpenOptions,
): Promise<Opened> => {
  if (typeof message !== "string" || message.length > MAX_MESSAGE_LENGTH)
    throw refused("is not text of at most 10,000,000 characters", "pass it as it was signed");
  if (!message.startsWith(PREFIX)) {
    await seeUntrusted(rows, "an unsigned message", [message]);
    return { body: message, from: undefined };
  }
  const { transaction, address } = rows;
  const jws = message.slice(PREFIX.length);
  const read = readClaims(jws, TYPE, claimsSchema);
  if (read === undefined) throw refused("is not well formed", "pass it whole and unchanged");
  const key = [...(await publicKeysIn(transaction)).keys, ...keys].find(({ kid }) => kid === read.kid);
  if (key === undefined) throw refused("has an unknown or retired key", "pass the sender's as `keys`, if you trust it");
  if (!(await isSignedBy(jws, key.x))) throw refused("was altered or forged");
  const { id, from, to, body, label } = read.claims;
  if (to !== address.name) throw refused("is for another conversation");
  if (await hasExpired(rows, read.claims)) throw refused("has expired");
  if (await transaction.get(address.conversation, KEY.openedMessage + id)) throw refused("has been opened before");
  transaction.set(address.conversation, KEY.openedMessage + id, true);
  const arrival = rows.nextOrigin("a signed message");
  rows.record("message", { action: "opened", message: id, step: arrival.step }, { from });
  rows.see(carried(label, arrival), arrival);
  return { body, from };
};
