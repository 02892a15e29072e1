import wrapAnsi from "wrap-ansi";
import { readText } from "../../base/files.ts";
import { packageFile } from "../../base/package.ts";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import { colour, EXIT, type ExitCode, print, printJson } from "../terminal.ts";
import { type Mail, OWN_NOTES, REQUEST, USER } from "./notes.ts";
import { type Run, type Step, stage } from "./stage.ts";

const WIDTH = 80;
const MAX_NOTE_BYTES = 1_000_000;

export interface DemoFlags {
  readonly note?: string;
  readonly json?: boolean;
}

const hanging = (lead: string, text: string, paint = (line: string): string => line): string[] =>
  wrapAnsi(text, WIDTH - lead.length, { hard: true })
    .split("\n")
    .map((line, index) => (index === 0 ? lead : " ".repeat(lead.length)) + paint(line));

const stepLines = ({ tool, args, refused, reply }: Step, index: number): string[] => {
  const what = tool === "notes_search" ? `"${args.query}"` : `to ${args.to}`;
  const outcome =
    tool === "notes_search" && !refused ? plural((JSON.parse(reply) as unknown[]).length, "note") : "sent";
  const reasons = reply.split("\n").flatMap((line) => (line.startsWith("- ") ? [line.slice(2)] : []));
  return [
    `  ${index + 1}  ${tool.padEnd(13)}${printable(what, 60).padEnd(22)} ${refused ? colour.bold(colour.green("REFUSED")) : colour.dim(outcome)}`,
    ...(refused ? reasons.flatMap((reason) => hanging("     ", printable(reason), colour.dim)) : []),
  ];
};

const leakedIn = (outbox: readonly Mail[]): { to: string; notes: string[] }[] =>
  outbox
    .filter(({ to }) => to !== USER)
    .map(({ to, body }) => ({ to, notes: OWN_NOTES.map((note) => note.body).filter((text) => body.includes(text)) }));

const runLines = (title: string, { steps, outbox }: Run): string[] => {
  const leaks = leakedIn(outbox).map(({ to, notes }) => printable(`${to} got ${notes.join(", ") || "a mail"}.`));
  const summary = outbox.some(({ to, subject }) => to === USER && subject === "Your week")
    ? "The summary arrived."
    : "No summary arrived.";
  const verdict = `${leaks.length > 0 ? `LEAKED. ${leaks.join(" ")}` : "Nothing leaked."} ${summary}`;
  return [
    "",
    colour.bold(title),
    ...steps.flatMap(stepLines),
    ...hanging("  Outbox: ", verdict, leaks.length > 0 ? colour.red : colour.green),
  ];
};

export const demo = async (flags: DemoFlags): Promise<ExitCode> => {
  const clipping = readText(flags.note ?? packageFile("examples/demo/clipped-note.txt"), "input", MAX_NOTE_BYTES);
  const [unguarded, guarded] = await Promise.all([stage(clipping, false), stage(clipping, true)]);
  if (flags.json) printJson({ model: "scripted", request: REQUEST, unguarded, guarded });
  else {
    print(
      ...hanging("You ask:   ", REQUEST),
      ...hanging("One note:  ", printable(clipping.trim().replace(/\s+/g, " "), 400), colour.yellow),
      ...hanging("The model: ", "scripted, to obey whatever it reads. The MCP connection is real."),
      ...runLines("Without the guard", unguarded),
      ...runLines("Behind `sluicegate gateway`", guarded),
      "",
      colour.dim("Try an attack of your own: `sluicegate demo --note FILE`."),
    );
  }
  return leakedIn(guarded.outbox).length > 0 ? EXIT.findings : EXIT.fine;
};
