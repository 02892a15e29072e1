import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { loadDeployment } from "../../src/assurance/deployment/deployment.ts";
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
