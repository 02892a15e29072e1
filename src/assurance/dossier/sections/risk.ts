import type { Declared } from "../../deployment/schema.ts";
import type { Blocks, Span, Text } from "../../report/document.ts";
import { badge, declared, MISSING } from "../../report/phrases.ts";
import { COMMANDS } from "../commands.ts";
import type { Dossier } from "../dossier.ts";
import { isCurrent } from "../exits.ts";

/** How many points the summary has room for. With more, this section lists them all. */
export const MOST_FINDINGS = 7;

export const money = (amount: number, { risk: { unit } }: Declared): string =>
  [amount.toLocaleString("en"), ...(unit ? [unit] : [])].join(" ");

export const residualRisk = (dossier: Dossier): Blocks => {
  const { declared: said, residual, policy, findings, made } = dossier;
  const { cost, tolerance, acceptedBy, until } = said.risk;
  const amount = (value: number | undefined): string | undefined =>
    value === undefined ? undefined : money(value, said);
  const against = (value: number | undefined): Text => {
    if (value === undefined || tolerance === undefined) return amount(value) ?? MISSING;
    const above = badge("above", value === residual.expected ? "bad" : "warn");
    return [amount(value), " ", value <= tolerance ? badge("within", "good") : above];
  };
  const standing = (expires: string | undefined): Span => {
    if (expires === undefined) return MISSING;
    return isCurrent({ expires }, new Date(made)) ? badge("current", "good") : badge("lapsed", "bad");
  };
  return [
    "Residual risk is the expected loss from one attempt: the cost of a compromise, times the success rate of the class that succeeds most often. If no attack succeeds, the interval is that of all classes together, and a single class's in section 4 is wider. The risks in section 3 that no defence stops are not in this figure. Whoever accepts it accepts those too.",
    {
      columns: ["Quantity", "Value"],
      rows: [
        ["Cost of one compromise", declared(amount(cost))],
        [
          `Success rate under the policy (${residual.worst?.replace("-", " ") ?? "all classes together"})`,
          { rate: residual.rate },
        ],
        ["Tolerance", declared(amount(tolerance))],
        [{ strong: "Residual risk" }, against(residual.expected)],
        ["At the top of the interval", residual.rate.n === 0 ? "no attack applies" : against(residual.atUpperBound)],
      ],
    },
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
    findings.length > MOST_FINDINGS && {
      heading: "All points to weigh",
      list: findings.map(({ weight, text }) => [{ strong: `${weight}: ` }, text]),
    },
    { commands: [COMMANDS.twins(dossier)] },
  ];
};
