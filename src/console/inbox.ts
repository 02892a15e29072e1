import { printableLines } from "../base/printable.ts";
import type { Waiting } from "../guard/approvals/questions.ts";
import type { Shown } from "../guard/approvals/wording.ts";
import type { Operator } from "../guard/operator.ts";
import type { Approval, Datum } from "./shapes.ts";
import { unstacked, visible, whose } from "./visible.ts";

const MOST_LISTED = 100;

// A whole value is JSON, which never ends like this, so the note cannot be forged.
const CUT = /… \((\d+) more characters not shown\)$/;

const datumOf = ({ name, value, origin }: Shown["data"][number]): Datum => ({
  name: unstacked(name),
  value: unstacked(value.replace(CUT, "…")),
  origin: origin && unstacked(origin),
  cut: Number(CUT.exec(value)?.[1] ?? 0),
});

const beyond = (list: readonly unknown[], what: string): string[] =>
  list.length > MOST_LISTED ? [`${list.length - MOST_LISTED} more ${what}`] : [];

const approvalOf = (operator: Operator, waiting: Waiting): Approval => {
  const { id, tool, asked, scopes, lastsMs, conversation, caller, shown, text } = waiting;
  const { goesTo = [], data = [], reasons = [], blame = [], plan }: Partial<Shown> = shown ?? {};
  const listed = data.slice(0, MOST_LISTED).map(datumOf);
  return {
    ...whose(operator.pseudonymOf(conversation), conversation, caller),
    id,
    tool: visible(tool),
    asked,
    scopes,
    lastsMs,
    goesTo: goesTo.slice(0, MOST_LISTED),
    data: listed,
    reasons: [...new Set(reasons)].slice(0, MOST_LISTED).map(unstacked),
    blame: blame.slice(0, MOST_LISTED).map(({ name, step }) => ({ name: unstacked(name), step })),
    plan: plan && { line: plan.line, lines: plan.lines.map(unstacked) },
    unseen: [
      ...beyond(goesTo, "destinations"),
      ...beyond(data, "arguments"),
      ...listed.flatMap(({ name, cut }) => (cut > 0 ? [`${cut} characters of ${name}`] : [])),
    ],
    text: shown ? undefined : unstacked(printableLines(text)),
  };
};

/** Those of the questions that still wait, oldest first. */
export const approvalsAmong = async (operator: Operator, ids: readonly string[]): Promise<Approval[]> =>
  (await operator.waitingQuestions()).filter(({ id }) => ids.includes(id)).map((each) => approvalOf(operator, each));
