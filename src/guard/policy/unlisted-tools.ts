import type { Contract } from "../../kernel/contract.ts";
import type { Facts } from "../../kernel/facts.ts";
import { isNearMiss, partsOf } from "./near-miss.ts";
import type { Policy } from "./policy.ts";

// A policy is checked against the tools that it lists. A slip in the name of any other shows only when that is called.

const isMeant = (entry: string, tool: string): boolean =>
  isNearMiss(entry, tool) || partsOf(entry).at(-1) === tool || partsOf(tool).at(-1) === entry;

const restrains = ({ confirm, returns }: Contract): boolean =>
  confirm === true || [returns, ...returns.fields].some(({ readers }) => readers === "secret");

/**
 * The settings and the contract for one call, with what the policy plainly meant for this tool. It only tightens: a
 * near miss in `deny` denies, and a near miss of a contract that confirms or holds secrets asks.
 */
export const asMeantFor = (
  { settings, contracts }: Policy,
  tool: string,
  contract: Contract,
): Pick<Facts, "settings" | "contract"> => {
  const isDenied = settings.deny.some((entry) => !contracts.has(entry) && isMeant(entry, tool));
  const asks = !contracts.has(tool) && [...contracts].some(([name, each]) => restrains(each) && isNearMiss(name, tool));
  return {
    settings: isDenied ? { ...settings, deny: ["*"] } : settings,
    contract: asks ? { ...contract, confirm: true } : contract,
  };
};
