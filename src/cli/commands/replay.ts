import { parseRecording, replay } from "../../assurance/replay.ts";
import { SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { AS_JSON, type Flags, POLICY } from "../options.ts";
import { colour, EXIT, type ExitCode, paintVerdict, print, report } from "../terminal.ts";

const MAX_FILE_BYTES = 250_000_000;

export const examples = ["--check runs.jsonl"];
export const options = {
  "<file>": "JSON Lines, one conversation a line",
  ...POLICY,
  "--check": "exit 1 if any call is not allowed",
  ...AS_JSON,
};

export const action = async (file: string, flags: Flags<typeof options>): Promise<ExitCode> => {
  const policy = loadPolicy(flags.policy);
  // All lines are checked first, so that a bad one cannot leave the output out of step with the input.
  const recordings = readText(file, "input", MAX_FILE_BYTES)
    .split(/\r\n?|\n/)
    .flatMap((text, index) =>
      text.trim() === "" ? [] : [{ line: index + 1, recording: parseRecording(text, `${file}:${index + 1}`) }],
    );
  if (recordings.length === 0)
    throw new SluicegateError(
      "input/wrong-format",
      `${file} holds no conversation`,
      "write each one as a line of JSON",
    );

  const counts = { allow: 0, ask: 0, deny: 0 };
  for (const { line, recording } of recordings) {
    const decisions = await replay(policy, recording);
    for (const { verdict } of decisions) counts[verdict]++;
    const lines = decisions.flatMap(({ verdict, tool, reasons }) => [
      `  ${paintVerdict(verdict)} ${printable(tool)}`,
      ...reasons.map((reason) => `        ${reason}`),
    ]);
    report(flags, { decisions }, [colour.bold(`line ${line}`), ...lines]);
  }
  const totals = `${counts.allow} allowed, ${counts.ask} asked, ${counts.deny} denied`;
  if (!flags.json) print("", `${plural(recordings.length, "conversation")}: ${totals}.`);
  return flags.check && counts.ask + counts.deny > 0 ? EXIT.findings : EXIT.fine;
};
