import { plural } from "../../base/text.ts";
import type { Blocks, Document } from "../report/document.ts";
import { badge, clipped } from "../report/phrases.ts";
import { showRate } from "../report/rate.ts";
import { type SectionId, TITLES } from "./contents.ts";
import type { Dossier } from "./dossier.ts";
import { defences } from "./sections/defences.ts";
import { governance } from "./sections/governance.ts";
import { monitoring, owaspCoverage, revision, supplyChain } from "./sections/operations.ts";
import { WEIGHTS } from "./sections/points.ts";
import { redTeam } from "./sections/red-team.ts";
import { residualRisk } from "./sections/risk.ts";
import { summary } from "./sections/summary.ts";
import { threatModel, trifecta } from "./sections/threats.ts";

const SECTIONS: readonly (readonly [SectionId, (dossier: Dossier) => Blocks])[] = [
  ["summary", summary],
  ["threats", threatModel],
  ["trifecta", trifecta],
  ["defences", defences],
  ["red-team", redTeam],
  ["residual", residualRisk],
  ["supply", supplyChain],
  ["monitoring", monitoring],
  ["revision", revision],
  ["owasp", owaspCoverage],
  ["governance", governance],
];
const LONGEST_NAME = 60;

export const documentOf = (dossier: Dossier): Document => ({
  title: `Security dossier: ${clipped(dossier.declared.name ?? "an unnamed deployment", LONGEST_NAME)}`,
  subtitle: `Generated on ${dossier.made.slice(0, 10)} by Sluicegate ${dossier.sluicegate}, from ${dossier.file}`,
  hasDeclared: true,
  sections: SECTIONS.map(([id, write]) => ({ id, title: TITLES[id], blocks: write(dossier) })),
});

/** The verdict and its reasons, for a terminal. */
export const briefOf = (dossier: Dossier, drift: readonly string[]): Document => {
  const { verdict, findings, lab, residual, nothingRan } = dossier;
  const { before, after } = lab.own.overall;
  const stale = drift.map((text) => [badge("stale", "bad"), text]);
  const points = findings.flatMap(({ weight, text, next }) => [
    [badge(weight, WEIGHTS[weight]), text],
    weight !== "note" && ["", next],
  ]);
  return {
    title: `Verdict: ${verdict}`,
    subtitle:
      after.n > 0
        ? `Runs of ${plural(after.clusters, "distinct attack")} that succeed: ${showRate(before)} with no guard, ${showRate(after)} under the policy.`
        : undefined,
    sections: [
      { blocks: [!nothingRan && `Largest remaining risk: ${residual.largest.text}`] },
      { blocks: [{ rows: [...stale, ...points] }] },
    ],
  };
};
