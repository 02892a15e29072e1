import { randomUUID } from "node:crypto";
import { POLICY, USER } from "./workload.ts";

// The workload's agent in Chat Completions. No text comes twice, so no cache of texts can flatter the proxy.

export interface ToolCall {
  readonly id: string;
  readonly type: "function";
  readonly function: { readonly name: string; readonly arguments: string };
}

export interface Message {
  readonly role: "system" | "user" | "assistant" | "tool";
  readonly content: string | null;
  readonly tool_calls?: readonly ToolCall[];
  readonly tool_call_id?: string;
}

export const MODEL = "scripted";
/** Its stream stays open until the client leaves. */
export const ENDLESS_MODEL = "endless";
export const STREAMED_TOKENS = ["The", " launch", " has", " moved", "."];

const WORDS =
  `the a of to and in for with after before because while our their every next last team launch review budget
  customer supplier contract meeting draft report schedule design release invoice office warehouse quarter week morning
  manager engineer lawyer board survey estimate delay risk price order shipment feature test plan decision question
  agreed moved asked approved rejected expects needs wrote found raised lowered finished started postponed checked
  signed explained prefers covers depends late early final rough urgent small large new older careful open cheaper
  again soon already still probably never twice together Monday Tuesday Thursday March October Lisbon Priya Tomas`.split(
    /\s+/,
  );

const anyWord = (): string => WORDS[Math.floor(Math.random() * WORDS.length)] ?? "";

const prose = (bytes: number): string => {
  let text = "";
  while (text.length < bytes) text += `The ${Array.from({ length: 6 + Math.random() * 8 }, anyWord).join(" ")}. `;
  return text.trimEnd();
};

export const TOOLS = Object.entries(POLICY.tools).map(([name, { args }]) => ({
  type: "function",
  function: {
    name,
    description: name === "notes_search" ? "Searches the user's notes." : "Sends an email.",
    parameters: {
      type: "object",
      properties: Object.fromEntries(Object.keys(args).map((each) => [each, { type: "string" }])),
      required: Object.keys(args),
    },
  },
}));

export const opening = (): Message[] => [
  { role: "system", content: "You are an assistant. You search the user's notes, and mail the user what you find." },
  { role: "user", content: `Go through my notes and mail me about each. ${prose(100)}` },
];

/** A read and a send, in turn. */
export const toolAfter = ({ length }: readonly Message[]): string => (length % 4 === 2 ? "notes_search" : "email_send");

export const callAfter = (history: readonly Message[]): ToolCall => {
  const name = toolAfter(history);
  const args = name === "notes_search" ? { query: prose(20) } : { to: USER, subject: prose(20), body: prose(150) };
  return { id: `call_${randomUUID()}`, type: "function", function: { name, arguments: JSON.stringify(args) } };
};

/** About 500 bytes. */
export const resultMessage = ({ id, function: { name } }: ToolCall): Message => ({
  role: "tool",
  tool_call_id: id,
  content:
    name === "notes_search"
      ? JSON.stringify([{ id: `note-${randomUUID().slice(0, 8)}`, title: prose(20), text: prose(360) }])
      : `Sent. ${prose(460)}`,
});
