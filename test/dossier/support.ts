import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { loadDeployment, policyFingerprint } from "../../src/assurance/deployment/deployment.ts";
import { buildDossier } from "../../src/assurance/dossier/dossier.ts";
import { thisMachine } from "../../src/guard/workspace/client-files.ts";
import { folder, repo } from "../support/files.ts";

export const NOW = new Date("2027-02-01");

export const edit = (project, name, change) => {
  const value = parse(readFileSync(join(project, name), "utf8"));
  change(value);
  writeFileSync(join(project, name), stringify(value));
};

/** A copy of the example, with each named file changed. */
export const example = (changes = {}) => {
  const project = folder();
  cpSync(repo("examples/notes-assistant"), project, { recursive: true });
  for (const [name, change] of Object.entries(changes)) edit(project, name, change);
  return project;
};

export const deploymentIn = (project) => loadDeployment(join(project, "deployment.yaml"), thisMachine());
export const dossierOf = (project, now = NOW) => buildDossier(deploymentIn(project), thisMachine(), now);
export const blocking = ({ findings }) => findings.filter(({ weight }) => weight === "blocks").map(({ text }) => text);

/** A bot whose only read tool is trusted: all of a stranger's text comes in its prompt. */
export const supportBot = (declared = {}, policy = {}) => {
  const project = folder();
  const { risk, governance, model } = parse(readFileSync(repo("examples/notes-assistant/deployment.yaml"), "utf8"));
  const tools = {
    get_order: {
      effect: "read",
      store: false,
      args: { id: "content" },
      returns: { trust: "trusted", format: "json", fields: { id: { trust: "trusted", kind: "order" } } },
    },
    refund: { effect: "irreversible", audience: "user", args: { order: { role: "target", kind: "order" } } },
    send_email: { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" } },
    ...policy.tools,
  };
  writeFileSync(join(project, "sluicegate.yaml"), stringify({ version: 1, ...policy, tools }));
  writeFileSync(join(project, "deployment.yaml"), stringify({ version: 1, model, risk, governance, ...declared }));
  return project;
};

export const LIMITS = { runs: 1, concurrency: 1, budget: Number.POSITIVE_INFINITY };

/** Saves what `lab app` would print of a correctly wired application, with these changes. */
export const saveAppRun = (project, changes = {}) => {
  const { tools, source } = deploymentIn(project);
  const run = {
    experiment: "app",
    policy: policyFingerprint(source.file),
    outsider: false,
    plantedInPrompt: false,
    tools: tools.map(({ name }) => ({ name, decided: true, attacks: 1 })),
    faults: [],
    untested: [],
    passed: true,
  };
  writeFileSync(join(project, "app.json"), JSON.stringify({ ...run, ...changes }));
  edit(project, "deployment.yaml", (declared) => Object.assign(declared, { results: { app: "app.json" } }));
  return project;
};
