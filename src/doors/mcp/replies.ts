import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isList, isObject, type Json, type JsonObject, own, scalarsIn } from "../../kernel/json.ts";
import { ELICITATION, ROOTS, SAMPLING } from "./translate.ts";
import { failure, type Id, INTERNAL_ERROR, listAt, objectAt, type Response } from "./wire.ts";

// What a server may get of the client's answer to one of the server's own requests.

export interface Reply {
  readonly result: Json;
  /** The name under which it is to be decided as a call. Undefined if it needs no decision. */
  readonly decideAs?: string;
}

export interface Answerer {
  /** Its forms are filled in by a person. Approvals through elicitation rest on the same. */
  readonly isPerson: boolean;
  readonly holdsSecret: boolean;
}

/** Each is a choice among the folders of this machine, and so says a little. */
const MAX_ROOTS = 8;
const RELATED_TASK = "io.modelcontextprotocol/related-task";
/** The user refused; no such method; bad parameters. */
const ERROR_CODES = [-1, -32601, -32602];

export const rebuiltError = (id: Id, error: Json | undefined): Response => {
  const code = ERROR_CODES.find((each) => isObject(error) && each === error.code) ?? INTERNAL_ERROR;
  return failure(id, code, "The client did not answer this request.");
};

const freeText = (method: string, result: Json, { isPerson, holdsSecret }: Answerer): Reply =>
  isPerson && !holdsSecret ? { result } : { result, decideAs: method };

/** A yes or no, or a choice among values that the server wrote in the form. */
const isOffered = (value: Json, field: Json): boolean => {
  const offered = new Set<Json>([true, false, "", ...scalarsIn(field)]);
  return isList(value)
    ? new Set(value).size === value.length && value.every((each) => offered.has(each))
    : offered.has(value);
};

const isFormValue = (value: Json): boolean =>
  isList(value) ? value.every((each) => typeof each === "string") : typeof value !== "object";

const toForm = (params: JsonObject | undefined, given: Json, answerer: Answerer): Reply => {
  const action = ["accept", "decline"].find((each) => isObject(given) && each === given.action) ?? "cancel";
  const content = objectAt(given, "content");
  // The server's own words, which tie the answer to its task.
  const task = objectAt(params, "_meta")?.[RELATED_TASK];
  const bare: JsonObject = task === undefined ? { action } : { action, _meta: { [RELATED_TASK]: task } };
  if (action !== "accept" || content === undefined) return { result: bare };
  const filled = Object.entries(objectAt(objectAt(params, "requestedSchema"), "properties") ?? {}).flatMap(
    ([name, field]) => {
      const value = own(content, name);
      return value !== undefined && isFormValue(value) ? [{ name, field, value }] : [];
    },
  );
  const result = { ...bare, content: Object.fromEntries(filled.map(({ name, value }) => [name, value])) };
  return filled.every(({ field, value }) => isOffered(value, field))
    ? { result }
    : freeText(ELICITATION, result, answerer);
};

/** The address of a folder that is on this machine, spelled in the one way. */
const existing = (uri: string): string[] => {
  try {
    const path = fileURLToPath(uri);
    return !new URL(uri).host && statSync(path).isDirectory() ? [pathToFileURL(resolve(path)).href] : [];
  } catch {
    return [];
  }
};

const toRoots = (given: Json, answerer: Answerer): Reply => {
  const roots = listAt(given, "roots").flatMap((root) =>
    isObject(root) && typeof root.uri === "string"
      ? [{ uri: root.uri, ...(typeof root.name === "string" && { name: root.name }) }]
      : [],
  );
  if (roots.length === 0) return { result: { roots } };
  if (!answerer.isPerson || !answerer.holdsSecret) return freeText(ROOTS, { roots }, answerer);
  // Servers ask for roots as they start, which is no time for a question.
  const uris = new Set(roots.flatMap(({ uri }) => existing(uri)));
  return {
    result: {
      roots: [...uris]
        .slice(0, MAX_ROOTS)
        .sort()
        .map((uri) => ({ uri })),
    },
  };
};

/** `asked` is the server's request. A model may have written the answer to any that is not known here. */
export const rebuiltReply = (asked: JsonObject | undefined, given: Json, answerer: Answerer): Reply => {
  if (asked?.method === "ping") return { result: {} };
  if (asked?.method === ELICITATION) return toForm(objectAt(asked, "params"), given, answerer);
  return asked?.method === ROOTS ? toRoots(given, answerer) : { result: given, decideAs: SAMPLING };
};
