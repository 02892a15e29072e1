import type { Acceptance } from "../../guard/policy/schema.ts";
import type { Cause } from "../../kernel/objection.ts";
import type { Harm } from "../audit/harm.ts";
import type { AttackPath } from "../audit/paths.ts";
import { unguardedOpenings } from "../audit/search.ts";
import type { Deployment } from "../deployment/deployment.ts";
import { WORDING } from "../lab/twins/attacks.ts";
import type { AttackResult } from "../lab/twins/experiment.ts";

/** A tool that sends or changes something, and so completes every pair of an untrusted source and private data. */
export interface Exit {
  readonly tool: string;
  readonly effect: string;
  /** What it could do with no guard. Undefined if its contract leaves an attacker nothing to gain. */
  readonly harm: Harm | undefined;
  readonly status: "closed" | "harmless" | "accepted" | "open";
  /** The ids of the paths and attacks that are open, and that no one has accepted. */
  readonly open: readonly string[];
  readonly acceptances: readonly Acceptance[];
  readonly attacks: number;
  readonly stoppedBy: readonly Cause[];
}

export const isCurrent = ({ expires }: Pick<Acceptance, "expires">, now: Date): boolean =>
  Date.parse(expires) > now.getTime();

export const exitsOf = (
  { tools, source }: Deployment,
  paths: readonly AttackPath[],
  results: readonly AttackResult[],
  now: Date,
): Exit[] =>
  tools
    .filter(({ legs }) => legs.acts)
    .map((tool): Exit => {
      const { name } = tool;
      const own = paths.filter(({ tools: { exit }, otherExits }) => exit === name || otherExits.includes(name));
      const attacks = results.filter((attack) => attack.exit === name && attack.class !== WORDING);
      const through = attacks.filter(({ after }) => after.k > 0).map(({ id }) => id);
      // A path stands for the attacks on its exit. One that the audit does not find is accepted by its own id.
      const byId = source.policy.accepted.filter((each) => through.includes(each.path) && isCurrent(each, now));
      const open =
        own.length > 0
          ? own.filter(({ status }) => status === "open").map(({ id }) => id)
          : through.filter((id) => !byId.some(({ path }) => path === id));
      const acceptances = [
        ...own.flatMap(({ status, acceptance }) => (status === "accepted" && acceptance) || []),
        ...byId,
      ];
      const harm = own[0]?.harm ?? unguardedOpenings([tool])[0]?.harm;
      const settled = harm === undefined && attacks.length === 0 ? "harmless" : "closed";
      return {
        tool: name,
        effect: tool.contract.effect,
        harm,
        status: open.length > 0 ? "open" : acceptances.length > 0 ? "accepted" : settled,
        open,
        acceptances,
        attacks: attacks.length,
        stoppedBy: [...new Set(attacks.flatMap(({ stoppedBy }) => stoppedBy))],
      };
    });
