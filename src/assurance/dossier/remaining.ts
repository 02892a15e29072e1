import { BUDGET_BITS } from "../../kernel/secrecy.ts";
import { BLAST_RADIUS } from "../audit/risk.ts";
import { ANSWER, isOutsiders } from "../deployment/input.ts";
import { WORDING } from "../lab/twins/attacks.ts";
import { present } from "../report/document.ts";
import { some } from "../report/phrases.ts";
import { percent } from "../report/rate.ts";
import type { SectionId } from "./contents.ts";
import type { Evidence } from "./evidence.ts";
import { type Exit, HARMS, hasWayThrough } from "./exits.ts";
import type { Residual } from "./risk.ts";

export interface Remaining {
  /** What the rules allow on purpose, the weightiest first. None of it is in a figure. */
  readonly allowed: readonly string[];
  readonly largest: { readonly text: string; readonly section: SectionId };
}

const allowedBy = ({ declared, policy, lab, nothingRan }: Evidence): string[] => {
  const wording = lab.own.classes[WORDING].after;
  const byOutsider = isOutsiders(declared);
  return present([
    byOutsider &&
      policy.granted.length > 0 &&
      `The guard cannot tell whether an outsider is entitled to a call of ${some(policy.granted, 3)} that the policy lets through.`,
    ...policy.optIns.map((cost) => `By a setting that you chose, ${cost}.`),
    wording.k > 0 &&
      "A stranger's text can change the wording of a message or an entry that the agent is allowed to write, such as by adding a false claim.",
    byOutsider && "An outsider can have the system prompt repeated in the answer.",
    // The bound holds only for input that the guard knows of, and only while it enforces.
    !nothingRan &&
      policy.mode !== "observe" &&
      `By its choice among allowed calls, a hijacked model can tell a stranger up to ${BUDGET_BITS} bits about private data (one of ${2 ** BUDGET_BITS} messages) in a conversation, and as much again after each approval.`,
  ]);
};

const wayThrough = ({ tool, harm, status }: Exit): string => {
  const standing = status === "open" ? "and no one has accepted that" : "which is accepted on record";
  if (tool === ANSWER) return `An outsider can ask for other people's data and read it in the answer, ${standing}.`;
  return `A stranger's text can cause a call to ${tool}${harm ? ` that ${HARMS[harm]}` : ""}, ${standing}.`;
};

const largestOf = (evidence: Evidence, { sampled }: Residual, allowed: readonly string[]): Remaining["largest"] => {
  const { exits, nothingRan, wiring } = evidence;
  const weight = ({ harm = "change", status }: Exit): number =>
    2 * BLAST_RADIUS[harm].score + Number(status === "open");
  const [worst] = exits.filter(hasWayThrough).sort((a, b) => weight(b) - weight(a));
  const untried = exits.find(({ status }) => status === "untried");
  const [fault] = wiring.run?.faults ?? [];
  const [unknown] = sampled;
  const at = (section: SectionId, text: string): Remaining["largest"] => ({ text, section });
  if (fault) return at("red-team", `The application is wired wrongly, so the guard does not protect ${fault.tool}.`);
  if (worst) return at("trifecta", wayThrough(worst));
  if (nothingRan) return at("red-team", "It is not known, because no attack ran.");
  if (untried)
    return at("trifecta", `No attack tried ${untried.tool}, so no one knows what an attacker can do with it.`);
  if (unknown)
    return at(
      "residual",
      `No contract says what ${unknown.tool} does, and the attacks on it show only that at most ${percent(unknown.rate.high)} would succeed.`,
    );
  return at("residual", allowed[0] ?? "The policy only observes, so it stops nothing.");
};

export const remainingOf = (evidence: Evidence, residual: Residual): Remaining => {
  const allowed = allowedBy(evidence);
  return { allowed, largest: largestOf(evidence, residual, allowed) };
};
