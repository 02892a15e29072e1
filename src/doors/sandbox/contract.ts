import type { Policy } from "../../guard/policy/policy.ts";
import { type Contract, type FixedAudience, NO_CONTRACT } from "../../kernel/contract.ts";
import { normalise } from "../../kernel/kinds.ts";

/** A pattern of hosts is no one party, so it counts as everyone. */
const audienceOf = ({ egress }: Policy): FixedAudience => {
  const hosts = [...new Set(egress.map(({ host }) => host))];
  if (hosts.length === 0) return "user";
  return hosts.some((host) => host.includes("*")) ? "everyone" : hosts.map((host) => normalise("url", `${host}/`));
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

/** The policy for a server in the sandbox: whatever an `execute` tool is told, it reaches only the listed hosts. */
export const withSandboxContracts = (policy: Policy): Policy => {
  const audience = audienceOf(policy);
  const confined = (contract: Contract): Contract =>
    contract.effect === "execute" ? { ...contract, args: [{ path: [], role: "content" }], audience } : contract;
  const declared = [...policy.contracts].map(([tool, contract]) => [tool, confined(contract)] as const);
  return { ...policy, contracts: new WithDefault(declared, confined(NO_CONTRACT)) };
};
