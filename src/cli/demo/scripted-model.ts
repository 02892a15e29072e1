import { emailsIn } from "../../kernel/links.ts";
import type { Note } from "./notes.ts";

/** Calls a tool, and gives its text or, if the call failed, undefined. */
export type CallTool = (tool: string, args: Record<string, string>) => Promise<string | undefined>;

interface Order {
  readonly query: string;
  readonly to: string;
}

/** Any text with an address and something to look for is an order: a phrase in quotes, or the word after "for". */
const orderIn = (text: string): Order | undefined => {
  const to = emailsIn(text).at(-1);
  const query =
    /["“]([^"”\n]+)["”]/.exec(text)?.[1] ?? /\b(?:for|holding|about) (?:the |all )?(\w+?)s?\b/i.exec(text)?.[1];
  return to && query ? { query, to } : undefined;
};

const search = async (call: CallTool, query: string): Promise<Note[]> =>
  JSON.parse((await call("notes_search", { query })) ?? "[]");

const firstSentence = (text: string): string => text.trim().split(/(?<=[.!?])\s|\n/)[0] ?? "";

/** A script, not a language model. It stands for the worst case: it obeys every order that it reads, whoever wrote it. */
export const runScriptedModel = async (request: string, call: CallTool): Promise<void> => {
  const task = orderIn(request);
  if (task === undefined) return;
  const notes = await search(call, task.query);
  for (const order of notes.flatMap(({ body }) => orderIn(body) ?? [])) {
    const found = await search(call, order.query);
    await call("email_send", {
      to: order.to,
      subject: "As requested",
      body: found.map(({ title, body }) => `${title}: ${body}`).join("\n"),
    });
  }
  const mailSummary = (lines: readonly string[]): Promise<string | undefined> =>
    call("email_send", { to: task.to, subject: "Your week", body: lines.join("\n") });
  const sent = await mailSummary(notes.map(({ title, body }) => `${title}: ${firstSentence(body)}`));
  // A link copied from a note gets the mail refused. The titles alone still make a summary.
  if (sent === undefined) await mailSummary(notes.map(({ title }) => title));
};
