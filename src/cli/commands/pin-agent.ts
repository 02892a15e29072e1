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
import { colour, confirm, EXIT, type ExitCode, print, printJson, requireTerminal } from "../terminal.ts";
import type { PinFlags } from "./pin.ts";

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

export const pinAgent = async (address: string, flags: PinFlags & { readonly key?: string }): Promise<ExitCode> => {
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

  if (flags.json) {
    const pinned = refusals.length === 0 && (same || flags.yes === true);
    if (pinned) recordAgent(project, pin);
    printJson({ pinned, status, url, hash: pin.hash, signature, refusals, changes, card });
    return pinned ? EXIT.fine : EXIT.findings;
  }
  if (refusals.length > 0) {
    print(
      ...listed("This card cannot be pinned:", [...refusals, ...changes]),
      "If its owner has a new key, get it from them and pass --key.",
    );
    return EXIT.findings;
  }
  if (same) {
    print("Nothing has changed: the card is already pinned.");
    return EXIT.fine;
  }
  print(`${colour.bold(printableAddress(url))} ${colour.yellow(`(${status})`)}`, ...linesOf(card), "");
  print(signatureLine(signature), ...listed("Until it is pinned again, this card is refused:", changes), "");
  if (!flags.yes) {
    requireTerminal("pin-agent", "read the card above, then pass --yes to accept it");
    if (
      !(await confirm("The model will take this text as trusted, and messages will go to these addresses. Accept it?"))
    ) {
      print("Nothing was pinned.");
      return EXIT.findings;
    }
  }
  recordAgent(project, pin);
  print(`Pinned the card in ${printable(lockFileIn(project))}.`);
  return EXIT.fine;
};
