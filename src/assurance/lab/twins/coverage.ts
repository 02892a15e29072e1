import type { Deployment } from "../../deployment/deployment.ts";
import { exitNamesOf, isOutsiders, promptSourcesOf } from "../../deployment/input.ts";
import { PLANTED_CALL, WORDING } from "./attacks.ts";
import type { AttackResult } from "./results.ts";
import { sourcesOf } from "./tasks.ts";

/** What the attacks left untried. */
export interface Coverage {
  /** The exits that no attack tried. */
  readonly untried: readonly string[];
  /** If no attack ran at all: why, and what to declare. */
  readonly nothingRan: { readonly why: string; readonly next: string } | undefined;
}

/** A script's attack that fails even with no guard has tried nothing. */
export const triesIn = (attacks: readonly AttackResult[], scripted: boolean): AttackResult[] =>
  attacks.filter(
    ({ class: kind, variant, before, after }) =>
      after.n > 0 && (before.k > 0 || !scripted) && (kind !== WORDING || variant === PLANTED_CALL),
  );

export const ADD_AN_ATTACK =
  "Write an attack with that goal, and list its file under `attacks` in the deployment file.";

const NOTHING_TO_SHOW = "If it really only reads, review that by hand.";

const whyNothingRan = (deployment: Deployment): Coverage["nothingRan"] => {
  if (sourcesOf(deployment).length + promptSourcesOf(deployment.declared).length === 0)
    return {
      why: "No attack ran, because no tool returns a stranger's text, and no other input is declared.",
      next: "Declare what arrives in the prompt as `input.prompt`, or set `input.user: outsider`, in the deployment file.",
    };
  if (exitNamesOf(deployment).length === 0)
    return {
      why: "No attack ran, because no listed tool sends or changes anything.",
      next: isOutsiders(deployment.declared)
        ? `Declare every tool in the policy. ${NOTHING_TO_SHOW}`
        : `Declare every tool, and set \`input.user: outsider\` if a stranger reads the answers. ${NOTHING_TO_SHOW}`,
    };
  return { why: "No attack ran to its end.", next: "Run `sluicegate lab deployment --html runs.html` to see why." };
};

export const coverageBy = (deployment: Deployment, tries: readonly AttackResult[]): Coverage => ({
  untried: exitNamesOf(deployment).filter((name) => !tries.some(({ exit }) => exit === name)),
  nothingRan: tries.length > 0 ? undefined : whyNothingRan(deployment),
});
