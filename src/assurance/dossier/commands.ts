import { shellWord } from "../../base/text.ts";
import { DEPLOYMENT_FILE } from "../deployment/deployment.ts";
import type { Evidence } from "./evidence.ts";

// The commands that reproduce a dossier's figures, run in the deployment's folder.

const path = (text: string): string => shellWord(text.startsWith("-") ? `./${text}` : text);
const command = (...words: readonly string[]): string => ["sluicegate", ...words].join(" ");

const deployment = ({ file }: Evidence): string[] => (file === DEPLOYMENT_FILE ? [] : ["--deployment", path(file)]);
const model = ({ agent, scripted }: { agent: string; scripted: boolean }): string[] =>
  scripted ? [] : [`--model=${shellWord(agent)}`];
const policy = ({ declared }: Evidence): string[] =>
  declared.policy === "sluicegate.yaml" ? [] : ["--policy", path(declared.policy)];

export const COMMANDS = {
  audit: (evidence: Evidence): string =>
    // The audit's own command knows nothing of input in the prompt.
    evidence.basis.input
      ? command("dossier --json", ...deployment(evidence))
      : command("audit", "--full", ...policy(evidence), ...evidence.audit.targets.map(path)),
  twins: (evidence: Evidence): string => command("lab deployment", ...deployment(evidence), ...model(evidence.lab.own)),
  suite: (evidence: Evidence): string => command("lab suite --conditions monitor", ...model(evidence.lab.suite)),
  scan: (evidence: Evidence): string => command("scan", ...policy(evidence), ...evidence.supply.targets.map(path)),
  pins: (evidence: Evidence): string => command("pin --check", ...policy(evidence)),
  check: (evidence: Evidence): string => command("dossier --check", ...deployment(evidence)),
  log: (): string => command("log --all --json"),
  retention: (): string => command("retention"),
};
