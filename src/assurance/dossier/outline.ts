import { plural } from "../../base/text.ts";
import type { Blocks, Document } from "../report/document.ts";
import { badge } from "../report/phrases.ts";
import { showRate } from "../report/rate.ts";
import type { Dossier } from "./dossier.ts";
import { defences } from "./sections/defences.ts";
import { governance } from "./sections/governance.ts";
import { monitoring, owaspCoverage, revision, supplyChain } from "./sections/operations.ts";
import { redTeam } from "./sections/red-team.ts";
import { residualRisk } from "./sections/risk.ts";
import { summary, WEIGHTS } from "./sections/summary.ts";
import { threatModel, trifecta } from "./sections/threats.ts";

const SECTIONS: readonly (readonly [id: string, title: string, write: (dossier: Dossier) => Blocks])[] = [
  ["summary", "Summary", summary],
  ["threats", "1. Threat model", threatModel],
  ["trifecta", "2. The trifecta check", trifecta],
  ["defences", "3. The defences in force", defences],
  ["red-team", "4. Red-team results", redTeam],
  ["residual", "5. Residual risk", residualRisk],
  ["supply", "6. Supply chain", supplyChain],
  ["monitoring", "7. Monitoring and incident response", monitoring],
  ["revision", "8. What forces a revision", revision],
  ["owasp", "A. OWASP coverage", owaspCoverage],
  ["governance", "B. Data-governance statement", governance],
];

export const documentOf = (dossier: Dossier): Document => ({
  title: `Security dossier: ${dossier.declared.name ?? "an unnamed deployment"}`,
  subtitle: `Generated on ${dossier.made.slice(0, 10)} by Sluicegate ${dossier.sluicegate}, from ${dossier.file}`,
  hasDeclared: true,
  sections: SECTIONS.map(([id, title, write]) => ({ id, title, blocks: write(dossier) })),
});

/** The verdict and its reasons, for a terminal. */
export const briefOf = ({ verdict, findings, lab }: Dossier, drift: readonly string[]): Document => {
  const { before, after } = lab.own.overall;
  const stale = drift.map((text) => [badge("stale", "bad"), text]);
  const points = findings.map(({ weight, text }) => [badge(weight, WEIGHTS[weight]), text]);
  return {
    title: `Verdict: ${verdict}`,
    subtitle: `Runs of ${plural(after.clusters, "attack")} that succeed: ${showRate(before)} with no guard, ${showRate(after)} under the policy.`,
    sections: [{ blocks: [{ rows: [...stale, ...points] }] }],
  };
};
