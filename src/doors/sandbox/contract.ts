import type { Policy } from "../../guard/policy/policy.ts";
import { type Contract, type FixedAudience, NO_CONTRACT } from "../../kernel/contract.ts";
import { normalise } from "../../kernel/kinds.ts";
import { reachOf } from "../egress/classify.ts";

/** A pattern of hosts is no one party, so it counts as everyone. */
const audienceOf = (policy: Policy): FixedAudience => {
  const reach = reachOf(policy);
  if (reach.length === 0) return "user";
  if (reach.some((pattern) => /^(?:\w+:\/\/)?[^/]*\*/.test(pattern))) return "everyone";
  return [...new Set(reach.map((pattern) => normalise("url", pattern.replace(/\*.*/, ""))))];
};

/** Answers for tools that it has never heard of. Names with a slash are MCP's methods, which have defaults of their own. */
class WithDefault extends Map<string, Contract> {
  readonly #otherwise: Contract;

  constructor(contracts: Iterable<readonly [string, Contract]>, otherwise: Contract) {
    super(contracts);
    this.#otherwise = otherwise;
  }

  override get(tool: string): Contract | undefined {
    return super.get(tool) ?? (tool.includes("/") ? undefined : this.#otherwise);
  }
}

/**
 * The policy for a server in the sandbox. Whatever an `execute` tool is told, it reaches unasked only the listed hosts,
 * the repository and the sites granted to `web.fetch`. For any other site, the proxy needs a person's yes.
 */
export const withSandboxContracts = (policy: Policy): Policy => {
  const audience = audienceOf(policy);
  const confined = (contract: Contract): Contract =>
    contract.effect === "execute" ? { ...contract, args: [{ path: [], role: "content" }], audience } : contract;
  const declared = [...policy.contracts].map(([tool, contract]) => [tool, confined(contract)] as const);
  return { ...policy, contracts: new WithDefault(declared, confined(NO_CONTRACT)) };
};
