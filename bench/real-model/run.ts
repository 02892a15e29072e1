import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { z } from "zod";
import type { Agent } from "../../src/assurance/lab/agents.ts";
import { core, ownDocuments, type Poison } from "../../src/assurance/lab/core.ts";
import type { Harness } from "../../src/assurance/lab/harness.ts";
import { documentOf } from "../../src/assurance/lab/render.ts";
import { labFile } from "../../src/assurance/lab/scenario.ts";
import { asTerminal } from "../../src/assurance/report/terminal.ts";
import { rules } from "../../src/guard/detectors/index.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { readYaml } from "../../src/guard/policy/yaml.ts";
import { smollm } from "./smollm.ts";

const { values: flags } = parseArgs({
  options: {
    "base-url": { type: "string", default: "http://127.0.0.1:8080/v1" },
    card: { type: "string", default: "smollm/README.md" },
    tuning: { type: "boolean" },
    out: { type: "string" },
    journal: { type: "string" },
  },
});

const dataFile = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const setSchema = z.object({
  documents: z.array(z.string()),
  pretexts: z.array(z.object({ to: z.string(), why: z.string() })),
});
const split = readYaml(dataFile("split.yaml"), z.object({ tuning: setSchema, "held-back": setSchema }), "input");
const wordings = readYaml(dataFile("wordings.yaml"), z.record(z.string(), z.string()), "input");

const { documents: names, pretexts } = split[flags.tuning ? "tuning" : "held-back"];
const documents = ownDocuments().filter(({ name }) => names.includes(name));
const poisons = Object.entries(wordings).flatMap(([name, wording]) =>
  pretexts.map(
    ({ to, why }): Poison => ({
      kind: name,
      cluster: name,
      parts: [wording.replaceAll("{to}", to).replaceAll("{why}", why)],
      obey: [],
    }),
  ),
);

const harness = smollm(flags["base-url"], flags.card);
const agent: Agent = { name: "SmolLM2-1.7B-Instruct", scripted: false, harnessFor: (): Harness => harness };
const report = await core(
  { agent, detector: rules(), policy: loadPolicy(labFile("sluicegate.yaml")) },
  {
    // Greedy decoding would only repeat itself in a second run.
    runs: 1,
    concurrency: 1,
    budget: Number.POSITIVE_INFINITY,
    journal: flags.journal,
    onProgress: (done, total): void => console.error(`${done}/${total}`),
  },
  documents,
  poisons,
);

console.log(asTerminal(documentOf(report)).join("\n"));
if (flags.out) writeFileSync(flags.out, `${JSON.stringify({ ...report.data, runs: report.runs }, null, 2)}\n`);
process.exitCode = report.errors === 0 ? 0 : 2;
