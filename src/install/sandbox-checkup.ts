import { packageFile } from "../base/package.ts";
import type { ClientSetup, Place } from "../doors/hooks/settings/setup.ts";
import type { Policy } from "../guard/policy/policy.ts";
import { realPlace, within } from "../guard/workspace/real-place.ts";

export interface Finding {
  readonly why: string;
  readonly fix: string;
}

export interface SandboxCheckup {
  /** Whether every shell command runs in the sandbox, and so needs no question. */
  readonly inForce: boolean;
  readonly findings: readonly Finding[];
}

/** These load the project's packages, scripts or settings, which a sandboxed command can change. */
const RUNS_THE_PROJECT =
  /(?:^|[\s;&|(/])(?:npm|npx|pnpm|yarn|bunx?|uv|poetry|make|just|mise|cargo|go|pytest|eslint|prettier)(?:\s|$)|node_modules|\.venv/;

export const at = ({ file, line }: Place): string => `${file}:${line}`;

/** `problem` is what the sandbox's own test has found. */
export const sandboxCheckup = (setup: ClientSetup, policy: Policy, problem: string | undefined): SandboxCheckup => {
  const { sandbox, otherHooks } = setup;
  const [why = "", help = ""] = problem?.split("\n") ?? [];
  const rewriters = policy.sandbox.otherHooksKeepCommands ? [] : otherHooks.filter(({ mayRewrite }) => mayRewrite);
  const obstacles: Finding[] = [
    ...(sandbox.fault ? [{ why: `${at(sandbox.fault.place)} ${sandbox.fault.cause}`, fix: sandbox.fault.fix }] : []),
    ...(problem === undefined ? [] : [{ why, fix: help.replace(/^\s*help: /, "") || "repair that, and try again" }]),
    ...rewriters.map(({ place }) => ({
      why: `${at(place)} another hook could rewrite a command, and so take it out of the sandbox`,
      fix: "if it does not, set `sandbox.otherHooksKeepCommands: true` in the policy",
    })),
  ];
  const runners = otherHooks
    .filter(({ command }) => RUNS_THE_PROJECT.test(command) && !/^\S*sluicegate run /.test(command))
    .map(({ place }) => ({
      why: `${at(place)} this hook of yours runs the project's code outside the sandbox, and the agent can edit that code`,
      fix: "start its command with `sluicegate run --`",
    }));
  const own = realPlace(packageFile(""));
  const installedHere = own.includes("/node_modules/") && within(policy.project, own);
  const readOnly = {
    why: "Sluicegate is installed in this project, so its node_modules is read-only in the sandbox",
    fix: "install Sluicegate elsewhere, and run `sluicegate install` again",
  };
  return {
    inForce: sandbox.enforced && obstacles.length === 0,
    findings: [...obstacles, ...runners, ...(installedHere ? [readOnly] : [])],
  };
};
