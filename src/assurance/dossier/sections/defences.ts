import { plural } from "../../../base/text.ts";
import { hasMandates } from "../../deployment/input.ts";
import type { Blocks, Text } from "../../report/document.ts";
import { badge, declared } from "../../report/phrases.ts";
import { COMMANDS } from "../commands.ts";
import type { Dossier } from "../dossier.ts";

const inForce = (holds: boolean, how: Text): Text => [holds ? badge("yes", "good") : badge("no", "plain"), " ", how];

export const defences = (dossier: Dossier): Blocks => {
  const { policy, tools, supply, declared: said } = dossier;
  const enforced = policy.mode !== "observe";
  const described = tools.filter(({ contract }) => contract !== "unknown").length;
  const mandates = hasMandates(said) ? said.tasks.filter(({ grants }) => grants.length > 0).length : 0;
  const running = tools.filter(({ runsCode }) => runsCode !== undefined);
  const sandboxed = running.filter(({ runsCode }) => runsCode === "sandboxed").length;
  const columns = ["Defence", "In force", "What it does not stop"];
  return [
    {
      heading: "Architectural: these hold even if the model obeys the attacker",
      columns,
      rows: [
        [
          "Labels, and three rules on every call",
          inForce(
            enforced,
            `mode ${policy.mode}; ${described} of ${plural(tools.length, "tool")} described by a contract`,
          ),
          "A wrong contract. A false answer. Tampered wording in a requested call. The few bits in which allowed call is made, and when. Text that the user pastes as their own.",
        ],
        [
          "Narrow grants",
          inForce(enforced, [
            `${policy.grants} standing; a circle of ${policy.circle.length}`,
            mandates > 0 && ["; ", declared(`a mandate in ${plural(mandates, "task")}`)],
          ]),
          "Any use of a grant within its pins. A wrong choice among values that the user named. A named recipient who planted text anonymously.",
        ],
        [
          "A person's approval, bound to one call",
          inForce(enforced, "for every call that breaks a rule"),
          "A careless or deceived approver.",
        ],
        [
          "Pinning",
          inForce(supply.pins.length > 0, `${plural(supply.pins.length, "item")} in the lock`),
          "Harm that was there when it was pinned. What a server's code does.",
        ],
        [
          "Sandbox and egress proxy",
          inForce(
            sandboxed > 0 || policy.egress > 0,
            running.length === 0
              ? "no tool runs code"
              : `${sandboxed} of ${plural(running.length, "tool")} that run code; ${plural(policy.egress, "host")} listed`,
          ),
          "Code that runs outside it. Data sent to a listed host.",
        ],
      ],
    },
    {
      heading: "Detection: these guess, and can only tighten a verdict",
      columns,
      rows: [
        [
          "Injection detectors",
          inForce(policy.detectors.length > 0, policy.detectors.join(", ")),
          "A reworded or polite attack. The runs in section 4 leave them off.",
        ],
        [
          "Canaries",
          inForce(policy.canaries > 0, policy.canaries > 0 && `${policy.canaries} listed`),
          "Theft that leaves the canary alone, or disguises it.",
        ],
      ],
    },
    {
      heading: "Model: these rest on the model's own behaviour",
      columns,
      rows: [
        [
          "Training and instructions",
          declared(said.modelDefences),
          `A determined injection. ${dossier.lab.own.scripted ? "No figure here counts on them." : "The rates in section 4 include the model's own resistance."}`,
        ],
      ],
    },
    { commands: [COMMANDS.audit(dossier)] },
  ];
};
