import { stringify } from "yaml";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import { BLIND_SPOTS } from "./forecast.ts";
import type { Setting } from "./stop.ts";
import { causeLines, per100, tallyOf } from "./tally.ts";
import type { Advice, Trial } from "./trial.ts";

const inOneLine = (value: unknown): string => stringify(value, { collectionStyle: "flow", lineWidth: 0 }).trim();

/** As YAML, laid out as in a policy that `init` wrote. */
export const linesToPaste = (setting: Setting): string[] =>
  Object.entries(setting).flatMap(([key, value]) => [
    `${key}:`,
    ...(Array.isArray(value)
      ? value.map((item) => `  - ${inOneLine(item)}`)
      : Object.entries(value ?? {}).map(([name, item]) => `  ${name}: ${inOneLine(item)}`)),
  ]);

const riskOf = ({ repository, grants }: Setting): string => {
  if (repository) return " Only if the repository is private.";
  return grants?.some(({ tool }) => tool === "project.unsandboxed")
    ? " A hijacked agent can then run any code through a test."
    : "";
};

const adviceLines = ({ project, setting, removes }: Advice): string[] => [
  "",
  `  # Removes ${plural(removes, "stop")} in ${printable(project)}.${riskOf(setting)}`,
  ...linesToPaste(setting).map((line) => `  ${printable(line)}`),
];

const notesOn = ({ conversations, skipped }: Trial): string[] => {
  const note = (count: number, thing: string, text: string): string[] =>
    count > 0 ? [`${text}: ${plural(count, thing)}.`] : [];
  const unread = conversations.reduce((sum, { unreadLines }) => sum + unreadLines, 0);
  return [
    ...note(
      conversations.filter(({ hasPolicy }) => !hasPolicy).length,
      "conversation",
      "With no policy yet, so under what `sluicegate init --yes` would write",
    ),
    ...note(
      conversations.filter(({ isMoved }) => isMoved).length,
      "conversation",
      "Recorded in a folder that is not here, so replayed as if in this project",
    ),
    ...note(skipped.length, "conversation", "Left out, for want of a project's folder to replay in"),
    ...note(unread, "line", "Cut short or not JSON, and left out"),
  ];
};

export const trialText = (trial: Trial, sandboxed: boolean): string[] => {
  const { conversations, quietConversations, calls, stops, causes } = tallyOf(trial.conversations);
  return [
    `${plural(conversations, "conversation")}, ${plural(calls, "call")}, ${sandboxed ? "with commands in the sandbox" : "with no sandbox"}. Nothing was run or stored.`,
    `Work would have stopped ${plural(stops, "time")}, or ${per100(stops, calls)} in 100 calls. Quiet: ${quietConversations} of ${conversations}.`,
    ...notesOn(trial),
    ...(stops > 0 ? ["", ...causeLines(causes)] : []),
    ...(trial.advice.length > 0
      ? [
          "",
          "Add these under the same keys in the project's policy. Each widens what a hijacked agent can do, so read it first.",
          ...trial.advice.flatMap(adviceLines),
        ]
      : []),
    "",
    "This is a forecast. It cannot see:",
    ...BLIND_SPOTS.map((line) => `- ${line}`),
  ];
};
