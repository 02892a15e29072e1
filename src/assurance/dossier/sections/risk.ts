import type { Blocks, Span, Text } from "../../report/document.ts";
import { badge, codes, declared, MISSING } from "../../report/phrases.ts";
import { COMMANDS } from "../commands.ts";
import type { Dossier } from "../dossier.ts";
import { isCurrent } from "../exits.ts";
import { money, type Sampled, toDecide } from "../risk.ts";
import { pointText } from "./points.ts";

export const residualRisk = (dossier: Dossier): Blocks => {
  const { declared: said, residual, policy, findings, made, exits, nothingRan } = dossier;
  const { cost, tolerance, acceptedBy, until } = said.risk;
  const amount = (value: number | undefined): string | undefined =>
    value === undefined ? undefined : money(value, said);
  const untried = exits.filter(({ status }) => status === "untried").map(({ tool }) => tool);
  const sampledRow = (sampled: Sampled): Text[] => {
    const { tool, why, rate, expected, atUpperBound, withinTolerance } = sampled;
    const name = [{ code: tool }, ` (${why})`];
    if (rate.n === 0) return [name, "no attack took its path", "–", "–", "Not known."];
    const finding = withinTolerance ? badge("within", "good") : [badge("over", "bad"), ` ${toDecide(sampled)}`];
    const figures = [expected, atUpperBound].map((value) => amount(value) ?? MISSING);
    return [name, { rate }, ...figures, withinTolerance === undefined ? MISSING : finding];
  };
  const standing = (expires: string | undefined): Span => {
    if (expires === undefined) return MISSING;
    return isCurrent({ expires }, new Date(made)) ? badge("current", "good") : badge("lapsed", "bad");
  };
  return [
    (nothingRan || untried.length > 0) && {
      heading: "Not known",
      text: nothingRan ? nothingRan.why : ["No attack tried ", codes(untried), ", so no risk is given."],
    },
    residual.excluded.length > 0 && {
      heading: "Excluded by the rules, if the contracts are true",
      text: [
        codes(residual.excluded),
        ". The audit finds no path that does harm, and no attack found one. This does not rest on the model, or on the number of attacks, which are only a cross-check. So no figure is given. It does rest on the contracts and on the wiring.",
      ],
    },
    residual.sampled.length > 0 && {
      heading: "Only sampled",
      text: [
        "Here the rules do not exclude harm. The risk of one attempt is the cost of a compromise, ",
        declared(amount(cost)),
        ", times the rate at which attacks succeed. Where a path is open, only the attacks that take it count. The top of the interval is judged against the tolerance, ",
        declared(amount(tolerance)),
        ". A better attack than these could succeed more often.",
      ],
    },
    {
      columns: ["Way out", "Attacks that succeed", "At that rate", "At the upper bound", "Against the tolerance"],
      rows: residual.sampled.map(sampledRow),
    },
    { heading: "Allowed by the rules, and in no figure", list: residual.allowed },
    "Whoever accepts the residual risk accepts all of this, and what section 3 says that no defence stops.",
    {
      columns: ["Accepted", "By", "Until", "Standing"],
      rows: [
        ["The residual risk", declared(acceptedBy), declared(until), standing(until)],
        ...policy.accepted.map(({ path, owner, expires, reason }) => [
          [{ code: path }, reason && [" ", declared(reason)]],
          declared(owner),
          declared(expires),
          standing(expires),
        ]),
      ],
    },
    { heading: "All points to weigh", list: findings.map((each) => pointText(each)) },
    { commands: [COMMANDS.twins(dossier)] },
  ];
};
