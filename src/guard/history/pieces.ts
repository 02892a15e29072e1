import { stableJson, toJson } from "../../base/values.ts";

/** One thing that a model is shown: a text, a call or a result. */
export interface Piece {
  /** Who the message says wrote it. `outside` is an attachment, or whatever else a door cannot read. */
  readonly from: "system" | "user" | "model" | "tool" | "outside";
  readonly text: string;
}

/** One message of a history. */
export type Turn = readonly Piece[];

export const OUTSIDE: Piece = { from: "outside", text: "" };

/** A value as the record knows it. Storing a history may reorder keys, which changes nothing for the model. */
export const contentOf = (value: unknown): string => {
  try {
    return typeof value === "string" ? value : stableJson(toJson(value));
  } catch {
    return crypto.randomUUID(); // What cannot be read matches nothing.
  }
};

/** Arguments that came as JSON text. What is not JSON stays text, and so is refused as a call's arguments. */
export const parsedInput = (input: string): unknown => {
  try {
    return JSON.parse(input.trim() || "{}");
  } catch {
    return input;
  }
};

export const contentOfCall = (tool: string, input: unknown): string => contentOf([tool, input ?? {}]);

/** The history that a provider keeps up to one of its responses. It is known if that response is. */
export const contentOfResponse = (id: unknown): string => contentOf({ response: id });
