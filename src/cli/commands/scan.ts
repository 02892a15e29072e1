import { existsSync } from "node:fs";
import { withoutAccepted, writeBaseline } from "../../assurance/scan/baseline.ts";
import { launchFindings, shown } from "../../assurance/scan/configs.ts";
import { inventoryOf } from "../../assurance/scan/cyclonedx.ts";
import type { Scanned } from "../../assurance/scan/documents.ts";
import type { Item } from "../../assurance/scan/item.ts";
import { sarifOf } from "../../assurance/scan/sarif.ts";
import { scanPaths } from "../../assurance/scan/scan.ts";
import { scanDefinitions } from "../../assurance/scan/servers.ts";
import { reportLines } from "../../assurance/scan/text.ts";
import { fails, summaryOf, verdictOf } from "../../assurance/scan/verdict.ts";
import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { credentialsIn, redactorFor } from "../../guard/secrets/credentials.ts";
import { AS_JSON, type Flags, type Options } from "../options.ts";
import { EXIT, type ExitCode, print, printJson, warn } from "../terminal.ts";

export const examples = ["skills/ .mcp.json model.gguf", "--live -- node server.js"];
export const options = {
  "[paths...]": "files or folders; with --live, a server's command follows --",
  "--live": "start the server whose command follows --, and scan what it lists",
  "--policy <file>": "the policy whose lock and publishers apply (default: ./sluicegate.yaml)",
  "--baseline <file>": "leave out the findings that this file accepts",
  "--write-baseline <file>": { help: "accept every finding of this scan", conflicts: "baseline" },
  ...AS_JSON,
  "--sarif": { help: "print SARIF 2.1.0", conflicts: "json" },
  "--cyclonedx": { help: "print an inventory as CycloneDX 1.6", conflicts: ["json", "sarif"] },
} satisfies Options;

type ScanFlags = Flags<typeof options>;

const DEFAULT_POLICY = "sluicegate.yaml";
const PROGRESS_MS = 2000;

const listLive = async (command: readonly string[]): Promise<Scanned> => {
  const listed = await (await import("../../doors/mcp/survey.ts")).survey(command);
  const name = shown(command);
  const item = scanDefinitions(name, listed);
  // The server has our environment, and may echo it.
  const mask = redactorFor(credentialsIn(process.env, command));
  const findings = [...launchFindings({ command }, { path: name }), ...item.findings];
  return {
    definitions: listed,
    item: { ...item, findings: findings.map((each) => ({ ...each, evidence: mask(each.evidence) })) },
  };
};

/** Says where a scan is, on stderr, once it has taken a while. The timer covers one large file. */
const progress = (): { step: (done: number, total: number, path: string) => void; stop: () => void } => {
  let [last, status] = [Date.now(), ""];
  const show = (): void => {
    if (Date.now() - last < PROGRESS_MS || status === "") return;
    last = Date.now();
    warn(status);
  };
  const timer = setInterval(show, PROGRESS_MS).unref();
  return {
    step: (done, total, path): void => {
      status = `scanning ${done + 1} of ${total}: ${printable(path, 200)}`;
      show();
    },
    stop: (): void => clearInterval(timer),
  };
};

const countOf = (items: readonly Item[]): number => items.reduce((sum, { findings }) => sum + findings.length, 0);

export const scan = async (paths: string[], command: string[], flags: ScanFlags): Promise<ExitCode> => {
  if (flags.live ? command.length === 0 : paths.length === 0) {
    throw new SluicegateError(
      "input/bad-option",
      "there is nothing to scan",
      "give a path, or `--live -- COMMAND` for a server",
    );
  }
  const policyFile = flags.policy ?? (existsSync(DEFAULT_POLICY) ? DEFAULT_POLICY : undefined);
  const hashes = new Map<string, string>();
  const passedOver: string[] = [];
  const { step, stop } = progress();
  const all = await scanPaths(paths, {
    policy: policyFile === undefined ? undefined : loadPolicy(policyFile),
    live: flags.live ? [await listLive(command)] : [],
    onProgress: step,
    onPassedOver: (path) => passedOver.push(path),
    onHash: flags.cyclonedx ? (path, sha256): void => void hashes.set(path, sha256) : undefined,
  }).finally(stop);
  if (flags.writeBaseline !== undefined) writeBaseline(flags.writeBaseline, all);
  const items = flags.baseline === undefined ? all : withoutAccepted(flags.baseline, all);
  const accepted = countOf(all) - countOf(items);

  if (flags.sarif) printJson(sarifOf(items, process.cwd()));
  else if (flags.cyclonedx) printJson(inventoryOf(items, hashes));
  else if (flags.json) {
    printJson({
      summary: { ...summaryOf(items), accepted },
      items: items.map((item) => ({ ...item, verdict: verdictOf(item), findings: item.findings.length })),
      findings: items.flatMap(({ findings }) => findings),
      passedOver,
    });
  } else print(reportLines(items, accepted, passedOver.length).join("\n"));
  if (flags.writeBaseline !== undefined) warn(`wrote ${plural(countOf(all), "finding")} to ${flags.writeBaseline}`);
  return items.some(fails) ? EXIT.findings : EXIT.fine;
};

export const action = (words: string[], flags: Flags<typeof options>): Promise<ExitCode> => {
  // Commander drops the `--`, so what followed it is counted from the end.
  const dashes = process.argv.indexOf("--");
  const command = flags.live && dashes >= 0 ? process.argv.slice(dashes + 1) : [];
  return scan(words.slice(0, words.length - command.length), command, flags);
};
