import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { launchOf } from "../../doors/mcp/connect.ts";
import { lockFileIn } from "../../guard/policy/lock-file.ts";
import { loadPolicy, type Policy } from "../../guard/policy/policy.ts";
import { AS_JSON, type Flags, type Options, POLICY, REMOTE_SERVER } from "../options.ts";
import { confirm, EXIT, type ExitCode, print, printJson, requireTerminal } from "../terminal.ts";
import { reviewArtifact } from "./pin-artifact.ts";
import { allPinned, check, serverTarget, type Target } from "./pin-check.ts";
import type { Review } from "./pin-review.ts";

export const examples = ["-- node server.js", "--skill skills/release-notes", "--check"];
export const options = {
  "[command...]": { help: "the server's command, after --, exactly as the gateway gets it", passThrough: true },
  ...POLICY,
  ...REMOTE_SERVER,
  "--skill <path>": { help: "a skill's folder", repeats: true },
  "--model <path>": { help: "a model's file or folder", repeats: true },
  "--source <text>": "where the skill or model came from, for the record",
  "--revision <text>": "its version, for the record",
  "--yes": "accept it without asking, unless it has a high finding or was not scanned",
  "--accept-findings": "with --yes, accept it even then",
  "--check": "change nothing, and exit 1 on drift; with no item, check all; --yes lets it start the servers",
  ...AS_JSON,
} satisfies Options;
type PinFlags = Flags<typeof options>;

const targetsOf = (policy: Policy, command: readonly string[], flags: PinFlags): Target[] => {
  const artifacts = (["skill", "model"] as const).flatMap((kind) =>
    (flags[kind] ?? []).map(
      (name): Target => ({ kind, name, review: (): Promise<Review> => reviewArtifact(policy, kind, name, flags) }),
    ),
  );
  if (command.length === 0 && flags.url === undefined) return artifacts;
  return [...artifacts, serverTarget(policy, launchOf(command, flags.url), flags.headerFrom)];
};

const accepts = async ({ yes, acceptFindings, json }: PinFlags, risky: boolean): Promise<boolean> => {
  if (yes) return !risky || acceptFindings === true;
  if (json) return false;
  requireTerminal("pin", `read the above, then pass --yes${risky ? " --accept-findings" : ""} to accept it`);
  return confirm(`The model will take all of this as trusted. Accept it${risky ? ", despite the scan" : ""}?`);
};

const decide = async (project: string, review: Review, flags: PinFlags): Promise<ExitCode> => {
  const say = flags.json ? (): void => undefined : print;
  const settled = review.drift.length === 0;
  const items = settled ? [] : await review.scan();
  const findings = items.flatMap((item) => item.findings);
  const notScanned = items.flatMap((item) => item.notScanned ?? []);
  const risky = notScanned.length > 0 || findings.some(({ severity }) => severity === "high");

  if (review.lines.length > 0) say(...review.lines);
  // Last, so that a long text cannot push the findings off the screen.
  if (!settled) say(...(await import("../../assurance/scan/text.ts")).findingLines(items), "");
  const pinned = settled || (await accepts(flags, risky));
  if (settled) say(`Nothing has changed: ${review.what} already pinned.`);
  else if (pinned) {
    await review.record();
    say(`Pinned ${review.what} in ${printable(lockFileIn(project))}.`);
  } else if (flags.yes) {
    const why = notScanned.length > 0 ? "some of it was not scanned" : "the scan has a high finding";
    say(`Nothing was pinned: ${why}. If you have checked it, add --accept-findings.`);
  } else say("Nothing was pinned.");
  if (flags.json) printJson({ pinned, ...review.json, drift: review.drift, findings, notScanned });
  return pinned ? EXIT.fine : EXIT.findings;
};

export const action = async (command: string[], flags: PinFlags): Promise<ExitCode> => {
  const policy = loadPolicy(flags.policy);
  const targets = targetsOf(policy, command, flags);
  if (flags.check) return check(targets.length > 0 ? targets : await allPinned(policy, flags), flags.json === true);
  const [target, ...others] = targets;
  if (target === undefined || others.length > 0)
    throw new SluicegateError(
      "input/bad-option",
      "`pin` takes one item at a time",
      "give --skill PATH, --model PATH, --url URL or -- COMMAND",
    );
  return decide(policy.project, await target.review(), flags);
};
