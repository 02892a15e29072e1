import type { Contract } from "../../kernel/contract.ts";
import type { Facts } from "../../kernel/facts.ts";
import { glob, isPattern } from "../../kernel/pattern.ts";
import { isNearMiss, partsOf } from "./near-miss.ts";
import type { Policy } from "./policy.ts";

// A policy is checked against the tools that it lists. A slip in the name of any other shows only when that is called.

/** MCP's methods are decided as tools. What comes before their slash is no server. */
const METHOD =
  /(?:^|\/)(?:resources\/(?:read|list|(?:un)?subscribe)|prompts\/get|completion\/complete|tasks\/update|roots\/list|elicitation\/create|sampling\/createMessage)$/;

const serverAndTool = (name: string): string[] => (METHOD.test(name) ? [name] : partsOf(name.replace(/^mcp__/, "")));

/** A server's name is compared only if both have one. */
const isMeant = (entry: string, tool: string, contracts: Policy["contracts"]): boolean => {
  if (isNearMiss(entry, tool)) return true;
  const [ours, theirs] = [serverAndTool(entry), serverAndTool(tool)];
  // Without its server, `db/*` would be every tool.
  if (isPattern(entry) && ours.length > theirs.length) return false;
  const shared = Math.min(ours.length, theirs.length);
  const [written, name] = [ours.slice(-shared).join("/"), theirs.slice(-shared).join("/")];
  if (glob(written, name)) return true;
  return isNearMiss(written, name) && ![...contracts.keys()].some((each) => partsOf(each).at(-1) === ours.at(-1));
};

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
  const isDenied = settings.deny.some((entry) => !contracts.has(entry) && isMeant(entry, tool, contracts));
  const asks = !contracts.has(tool) && [...contracts].some(([name, each]) => restrains(each) && isNearMiss(name, tool));
  return {
    settings: isDenied ? { ...settings, deny: ["*"] } : settings,
    contract: asks ? { ...contract, confirm: true } : contract,
  };
};
