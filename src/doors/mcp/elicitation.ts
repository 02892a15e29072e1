import { type Answer, type OnAsk, type Question, type Scope, scopeOf } from "../../guard/approvals/questions.ts";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import { objectAt } from "./wire.ts";

/** The key of our question among a result's `inputRequests`. */
export const QUESTION_KEY = "sluicegate";

/** Shows a person a form, and gives their reply. */
export type Elicit = (form: JsonObject) => Promise<Json | undefined>;

const TITLES: Record<Scope, string> = {
  once: "This call only",
  conversation: "This destination, for this conversation",
  project: "This destination, for this project",
};

/** An empty capability means forms; one that lists only `url` does not. */
export const canShowForms = (capabilities: Json | undefined): boolean => {
  const elicitation = objectAt(capabilities, "elicitation");
  return elicitation !== undefined && ("form" in elicitation || !("url" in elicitation));
};

/** The form always has a field, because some clients accept an empty one without showing it. */
export const formFor = ({ text, scopes }: Question): JsonObject => ({
  method: "elicitation/create",
  params: {
    message: `Sluicegate stopped a call. Accept to allow it, or decline.\n\n${text}`,
    requestedSchema: {
      type: "object",
      properties: {
        scope: {
          type: "string",
          title: "Allow",
          enum: scopes,
          enumNames: scopes.map((scope) => TITLES[scope]),
          default: "once",
        },
      },
    },
  },
});

export const answerIn = (reply: Json | undefined): Answer =>
  isObject(reply) && reply.action === "accept" && (scopeOf(objectAt(reply, "content")?.scope ?? "once") ?? false);

export const noticeForm = (message: string): JsonObject => ({
  method: "elicitation/create",
  params: {
    message,
    requestedSchema: { type: "object", properties: { note: { type: "string", title: "Leave this empty" } } },
  },
});

export const askerFrom = (elicit: Elicit | undefined): OnAsk | undefined =>
  elicit && (async (question): Promise<Answer> => answerIn(await elicit(formFor(question))));
