import { printable, printableAddress } from "../../base/printable.ts";
import { stableJson } from "../../base/values.ts";
import { readCard } from "../../doors/a2a/card.ts";
import { changesFrom } from "../../doors/a2a/check.ts";
import { cardUrl, fetchCard } from "../../doors/a2a/fetch.ts";
import { readKeys } from "../../doors/a2a/keys.ts";
import { describeReason, type Reason } from "../../doors/a2a/reasons.ts";
import { type Verification, verifyCard } from "../../doors/a2a/signature.ts";
import { hashOfCard, termsOf } from "../../doors/a2a/terms.ts";
import { pinnedAgent, recordAgent } from "../../guard/policy/lock.ts";
import { lockFileIn } from "../../guard/policy/lock-file.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { childrenOf, type Json } from "../../kernel/json.ts";
import { AS_JSON, type Flags, POLICY } from "../options.ts";
import { colour, confirm, type ExitCode, print, report, requireTerminal } from "../terminal.ts";

export const examples = ["https://travel.example --key travel.pem"];
export const options = {
  "<url>": "the agent's base address, or its card's",
  "--key <file>": "the public key that must have signed it: a JWK, a JWK Set or PEM",
  ...POLICY,
  "--yes": "accept it without asking",
  ...AS_JSON,
};

/** All of it is shown, since all of it may reach the model. */
const linesOf = (value: Json, path: readonly (string | number)[] = []): string[] => {
  const children = childrenOf(value);
  if (children.length > 0) return children.flatMap(([key, child]) => linesOf(child, [...path, key]));
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const isAddress = /url$/i.test(String(path.at(-1)));
  // Cut into pieces that printableAddress shows whole.
  const shown = isAddress ? (text.match(/.{1,500}/gsu) ?? []).map(printableAddress).join("") : printable(text);
  return [`  | ${colour.dim(`${printable(path.join("."))}:`)} ${shown}`];
};

const signatureLine = (signature: Verification | undefined): string => {
  if (!signature?.verified) return "No signature was checked. To require one, pass --key.";
  const gap = signature.coversAuthentication
    ? ""
    : " The signature leaves out some of the authentication: check that yourself.";
  return `Signed with the key whose thumbprint is ${signature.thumbprint}.${gap}`;
};

const listed = (heading: string, reasons: readonly Reason[]): string[] =>
  reasons.length === 0 ? [] : [colour.yellow(heading), ...reasons.map((reason) => `  - ${describeReason(reason)}`)];

export const action = async (address: string, flags: Flags<typeof options>): Promise<ExitCode> => {
  const { project } = loadPolicy(flags.policy);
  const url = cardUrl(address);
  const before = pinnedAgent(project, url);
  // Pinning again keeps the keys, so that it never quietly drops the need for a signature.
  const keys = flags.key === undefined ? (before?.keys ?? []) : readKeys(flags.key);
  const served = await fetchCard(url);
  const card = readCard(served);
  const signature = keys.length > 0 ? await verifyCard(served, keys) : undefined;
  const refusals: Reason[] = signature?.verified === false ? [{ code: signature.reason }] : [];
  const changes = before ? changesFrom(before, card) : [];
  const pin = { url, hash: hashOfCard(card), keys, ...termsOf(card) };
  const same = before?.hash === pin.hash && stableJson(before.keys) === stableJson(keys);
  const status = same ? "pinned" : before ? "changed" : "new";

  const end = (pinned: boolean, ...lines: string[]): ExitCode =>
    report(flags, { pinned, status, url, hash: pin.hash, signature, refusals, changes, card }, lines, pinned);

  if (refusals.length > 0) {
    const help = "If its owner has a new key, get it from them and pass --key.";
    return end(false, ...listed("This card cannot be pinned:", [...refusals, ...changes]), help);
  }
  if (same && !flags.json) return end(true, "Nothing has changed: the card is already pinned.");
  if (!flags.json) {
    print(`${colour.bold(printableAddress(url))} ${colour.yellow(`(${status})`)}`, ...linesOf(card), "");
    print(signatureLine(signature), ...listed("Until it is pinned again, this card is refused:", changes), "");
    if (!flags.yes) requireTerminal("pin-agent", "read the card above, then pass --yes to accept it");
  }
  const question = "The model will take this text as trusted, and messages will go to these addresses. Accept it?";
  const accepted = same || flags.yes || (!flags.json && (await confirm(question)));
  if (!accepted) return end(false, "Nothing was pinned.");
  recordAgent(project, pin);
  return end(true, `Pinned the card in ${printable(lockFileIn(project))}.`);
};
