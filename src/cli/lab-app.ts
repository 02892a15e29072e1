import { existsSync } from "node:fs";
import { z } from "zod";
import { attackApplication } from "../assurance/lab/app/experiment.ts";
import type { AppResults } from "../assurance/lab/app/results.ts";
import type { Document } from "../assurance/report/document.ts";
import { badge } from "../assurance/report/phrases.ts";
import { asTerminal } from "../assurance/report/terminal.ts";
import { SluicegateError } from "../base/errors.ts";
import { printable } from "../base/printable.ts";
import { plural } from "../base/text.ts";
import { parsedInput } from "../guard/history/pieces.ts";
import { loadPolicy } from "../guard/policy/policy.ts";
import type { JsonObject } from "../kernel/json.ts";
import type { Subcommand } from "./define.ts";
import { AS_JSON, type Flags, type Options, POLICY } from "./options.ts";
import { colour, type ExitCode, report } from "./terminal.ts";

const USUAL_POLICY = POLICY["--policy <file>"].default;

const options = {
  "<command...>": {
    help: "your application, after --. It gets each user message as a line of input, or as {request}. {document} is a file that a stranger wrote",
  },
  "--policy <file>": `the application's policy (default: ${USUAL_POLICY}, if there is one)`,
  "--proxy <trust>": {
    help: "put `sluicegate proxy` before it, with this as its --user-messages",
    choices: ["trusted", "untrusted"],
  },
  "--request <text>": "the user's first message, if the application needs a real one",
  "--args <json>": 'values that your tools will take, such as {"refund": {"order": "A-1"}}',
  "--outsider": "strangers write the user's messages, as with a support bot",
  "--timeout <seconds>": { help: "how long the application may be silent", max: 3600, default: 30 },
  ...AS_JSON,
} satisfies Options;

const documentOf = ({ tools, faults, untested, assumed, passed }: AppResults): Document => {
  const attacks = tools.reduce((sum, tool) => sum + tool.attacks, 0);
  const failed =
    faults.length > 0
      ? `Failed: ${plural(faults.length, "fault")} in the wiring`
      : "Not shown: too little could be tested";
  const rows = tools.map(({ name, decided, attacks: its }) => [
    name,
    decided ? badge("yes", "good") : badge("never", "bad"),
    String(its),
  ]);
  return {
    title: passed ? `Passed: no fault in the wiring, in ${plural(attacks, "attack")}` : failed,
    subtitle: "The model was a script that obeys a stranger, and the user said no to every question.",
    sections: [
      { blocks: [{ columns: ["Tool", "Decided by the guard", "Attacks decided"], rows }] },
      { title: "Faults", blocks: [{ list: faults.map(({ text }) => text) }] },
      { title: "Not tested", blocks: [{ list: untested }] },
      { title: "To check by hand", blocks: [{ list: assumed }] },
    ],
  };
};

const argumentsIn = (text = "{}"): Map<string, JsonObject> => {
  const { data } = z.record(z.string(), z.record(z.string(), z.json())).safeParse(parsedInput(text));
  if (data) return new Map(Object.entries(data));
  throw new SluicegateError(
    "input/bad-option",
    "--args is not JSON with an object for each tool",
    'write it as {"tool": {"argument": "value"}}',
  );
};

/** So that the sandbox's folders are removed. */
const untilInterrupted = (): AbortSignal => {
  const controller = new AbortController();
  const stopped = new SluicegateError("input/run-failed", "the lab was stopped", "run it again");
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => controller.abort(stopped));
  return controller.signal;
};

const action = async (command: string[], flags: Flags<typeof options>): Promise<ExitCode> => {
  const { proxy, request, outsider = false, timeout } = flags;
  const needsNoFile = flags.policy === undefined && proxy === undefined && !existsSync(USUAL_POLICY);
  const policy = loadPolicy(needsNoFile ? { version: 1 } : (flags.policy ?? USUAL_POLICY));
  const show = (text: string): void =>
    void (process.stderr.isTTY && process.stderr.write(`\r${printable(text, 70)}\u001b[K`));
  const given = { command, policy, proxy, request, outsider, patienceMs: timeout * 1000, onProgress: show };
  const results = await attackApplication({
    ...given,
    args: argumentsIn(flags.args),
    signal: untilInterrupted(),
  }).finally(() => show(""));
  return report(flags, { experiment: "app", ...results }, asTerminal(documentOf(results), colour), results.passed);
};

export const app: Subcommand = { description: "attack your own application, as it is really wired", options, action };
