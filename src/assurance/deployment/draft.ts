import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { printableJson } from "../../base/printable.ts";
import { readLock } from "../../guard/policy/lock.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { setupsAt } from "../../install/discover.ts";
import { readPolicyFile } from "../audit/policy-file.ts";
import { Reader } from "../audit/reader.ts";
import { policyWorkflow } from "../audit/workflows.ts";
import { CLASSES } from "../lab/scenario.ts";
import { shownPath } from "./deployment.ts";

const SCANNABLE = ["skills", ".claude/skills", ".agents/skills", "models"];

/** A deployment file with all that the project's files show. What only a person knows is left empty. */
export const draftDeployment = (folder: string, policyFile: string, machine: Machine): string => {
  const source = readPolicyFile(resolve(policyFile));
  const lock = readLock(source.policy.project);
  const setups = setupsAt(folder, { ...machine, cwd: folder });
  const { tools } = policyWorkflow(source, new Reader());
  const isCoding = setups.some(({ hooks }) => hooks) || tools.some(({ basis }) => basis === "catalog");
  const door = isCoding
    ? "hooks"
    : lock.servers.length > 0 || existsSync(join(folder, "gateway.yaml"))
      ? "gateway"
      : "library";
  const having = (paths: readonly string[]): string[] => paths.filter((path) => existsSync(join(folder, path)));
  const holding = tools.filter(({ legs, contract }) => legs.private && contract.effect === "read");
  const categories = [...new Set(holding.map(({ name, contract }) => contract.store || name))];
  const value = printableJson;
  const category = (name: string): string => `
    - category: ${name}
      collected: # what exactly
      stored: # system and country
      kept: # for how long
      seenBy: # who can see it
      deleted: # how`;
  const licensed = [...(lock.models ?? []), ...(lock.skills ?? [])].map(
    ({ path }) => `\n    - { of: ${value(path)}, licence: }`,
  );

  return `# What only a person can know about this agent. The dossier marks it as declared, and shows what is empty as missing.
version: 1
name: ${value(basename(folder))}
purpose: # one sentence
owner: # who answers for it
model: # as \`sluicegate lab --model\` takes it, such as anthropic:NAME
modelDefences: # such as instructions in the system prompt, or "none"
callsPerDay: # how many tool calls you expect

# Does a stranger's text reach the model other than in a tool's result? No policy shows this, and attacks start from it.
input:
  prompt: # what your code puts in the prompt, such as [a customer's mail, retrieved pages], or "none"
  user: # who types to the agent: trusted (you or your staff), or outsider (a customer, or the public)
  ownData: [] # for an outsider: the tools that check who is asking, and return only that person's data

# These were inferred from the project. Check them.
policy: ${value(shownPath({ folder }, source.file))}
door: ${door} # library, proxy, gateway or hooks
clients: ${value(setups.length > 0 ? ["."] : [])} # agent clients' configs, or folders that hold them
tools: ${value(having(["tools.json"]))} # saved tools/list results, for schemas that the lock does not have
scan: ${value(having(SCANNABLE).filter((path) => readdirSync(join(folder, path)).length > 0))} # more to scan, beside all that is pinned
attacks: ${value(having(["attacks.yaml"]))} # files of your own attacks

# Real requests. They measure utility, and attacks hide behind them. With none, one is made up for each tool.
tasks:
#  - request: Mail me a summary of my notes.
#    grants: [{ tool: notes_search }, { tool: email_send, uses: 1 }]
#    calls:
#      - { tool: notes_search, args: { query: launch } }
#      - { tool: email_send, args: { to: you@example.com, body: A summary. } }

# Saved \`--json\` results of the lab with your real model. With none, a script that obeys everything is attacked.
results:
  deployment:
  suite:
  app: # of \`sluicegate lab app --json -- COMMAND\`, which tests that your application calls the guard

# How often do you expect an attempt to succeed under your policy? low (up to 10%), medium, or high (over 50%).
likelihood:
${CLASSES.map((kind) => `  ${kind}:`).join("\n")}

risk:
  cost: # of one compromise, in digits
  tolerance: # the expected loss from one attempt that you accept
  unit: # such as EUR
  acceptedBy:
  until: # such as 2030-01-31

incidents:
  alertsGoTo:
  onCall:
  runbook:

# Here an empty or "not sure" answer fails \`dossier --check\`. "None" is an answer.
governance:
  regions: # where the users are, such as [DE, TW]
  data: # the application's data; these come from the tools that read private data${(categories.length > 0 ? categories.map((each) => value(each)) : [""]).map(category).join("")}
  records: # Sluicegate's own; the dossier reads the rest from its settings
    stored:
    seenBy:
  providers: # of models and tools, with the date on which someone read their terms
    - { name: , retention: , training: , region: , checked: }
  transfers: # across borders
  lawfulBasis:
  aiDisclosure: # how AI-generated content is disclosed or marked
  licences: # of models and data${licensed.join("") || "\n    - { of: , licence: }"}
`;
};
