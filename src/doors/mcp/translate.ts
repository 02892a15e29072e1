import { messageOf } from "../../base/errors.ts";
import { Refusal } from "../../guard/approvals/refusal.ts";
import type { Attempt } from "../../guard/door.ts";
import { outcomeOfToolResult } from "../../guard/tools/outcome.ts";
import { type Contract, DEFAULT_STORE, UNKNOWN_RESULT } from "../../kernel/contract.ts";
import { isList, isObject, type Json, type JsonObject, scalarsIn } from "../../kernel/json.ts";
import type { Outcome } from "../../kernel/result.ts";
import { completed } from "./protocol.ts";
import { failure, listAt, objectAt, REFUSED, type Request, type Response, unmarked } from "./wire.ts";

const fallback = (effect: Contract["effect"]): Contract => ({
  effect,
  args: [{ path: [], role: "content" }],
  returns: UNKNOWN_RESULT,
  store: DEFAULT_STORE,
});
const READ = fallback("read");
const FETCH = fallback("fetch");

export const SAMPLING = "sampling/createMessage";
export const ELICITATION = "elicitation/create";
export const ROOTS = "roots/list";
export const TASK_UPDATE = "tasks/update";
export const RESOURCE_LIST = "resources/list";

/** Requests that are calls without being tools. A policy gives them contracts under these names. */
const FETCHES = [
  "resources/read",
  "resources/subscribe",
  "resources/unsubscribe",
  "prompts/get",
  "completion/complete",
  SAMPLING,
  ELICITATION,
  ROOTS,
  TASK_UPDATE,
  RESOURCE_LIST,
];

/** Requests that carry nothing once they are rebuilt from the allowlist. */
const HOUSEKEEPING = new Set([
  ...["initialize", "server/discover", "ping", "logging/setLevel"],
  ...["tools/list", "prompts/list", "resources/templates/list"],
  ...["tasks/get", "tasks/result", "tasks/list", "tasks/cancel"],
]);

const PROTOCOL_PARAMS = [
  "name",
  "arguments",
  "uri",
  "ref",
  "argument",
  "context",
  "notifications",
  "_meta",
  "task",
  "taskId",
  "taskIds",
  "resourceSubscriptions",
  "inputResponses",
  "requestState",
];
const folded = (key: string): string => key.toUpperCase().toLowerCase().replaceAll("_", "");

/** Some servers match keys in any letter case, and would read `Name` where `name` was checked. */
export const hasLookAlikeKey = ({ params = {} }: Request): boolean =>
  [...Object.keys(params), ...Object.keys(objectAt(params, "notifications") ?? {})].some(
    (key) => !PROTOCOL_PARAMS.includes(key) && PROTOCOL_PARAMS.some((known) => folded(known) === folded(key)),
  );

/** The call that a client's request makes, if it makes one. Undefined for housekeeping. */
export const attemptFor = (
  { method, params = {} }: Request,
  listedResources: ReadonlySet<Json>,
  underToken = false,
): Attempt | undefined => {
  if (HOUSEKEEPING.has(method)) return undefined;
  const { _meta, inputResponses = {}, requestState: _state, ...args } = unmarked(params);
  // Unlike the other lists, this one is of the user's data.
  if (method === RESOURCE_LIST) return underToken ? { tool: method, args, fallback: READ } : undefined;
  if (method === TASK_UPDATE) return { tool: method, args: { ...args, inputResponses }, fallback: FETCH };
  if (method === "tools/call") {
    const { name, arguments: given } = args;
    // A tool must not borrow the contract of a method.
    const wellFormed = typeof name === "string" && !FETCHES.includes(name) && (given == null || isObject(given));
    return wellFormed ? { tool: name, args: given ?? {} } : { tool: method, args: {}, defect: "error" };
  }
  if (method === "subscriptions/listen") {
    const uri = listAt(objectAt(args, "notifications"), "resourceSubscriptions");
    const listed = uri.every((each) => listedResources.has(each));
    return uri.length === 0
      ? undefined
      : { tool: "resources/subscribe", args: { uri }, fallback: listed ? READ : FETCH };
  }
  if (!FETCHES.includes(method)) return { tool: method, args };
  const asListed =
    method.startsWith("resources/") && Object.keys(args).length === 1 && listedResources.has(args.uri ?? null);
  return { tool: method, args, fallback: asListed ? READ : FETCH };
};

/** What the client wrote in answer to the server is a call too. */
export const replyAttempt = (method: string, reply: Json): Attempt => ({
  tool: method,
  args: { reply: unmarked(reply) },
  fallback: FETCH,
});

export const textsOf = (value: Json | undefined): string[] =>
  scalarsIn(value ?? null).filter((scalar) => typeof scalar === "string");

export const outcomeOf = (method: string, { result, error }: Response): Outcome => {
  if (!isObject(result) || (result.resultType ?? "complete") !== "complete" || "task" in result) {
    return { texts: textsOf(result ?? error), irregular: true };
  }
  if (method === "tools/call") return outcomeOfToolResult(unmarked(result));
  const { _meta, resultType: _type, ...rest } = unmarked(result);
  return { structured: rest };
};

/** Whether a result says nothing at all. */
export const isBlank = (result: Json | undefined): boolean =>
  isObject(result) &&
  Object.entries(result).every(
    ([key, value]) =>
      ["_meta", "resultType", "ttlMs", "cacheScope"].includes(key) || (isList(value) && value.length === 0),
  );

/** A tool result of our own. */
export const toolResult = (value: Json, isError = false): JsonObject => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
  ...(isError ? { isError } : {}),
});

export const refusalTo = (request: Request, text: string): Response =>
  request.method === "tools/call"
    ? { id: request.id, result: completed(request, toolResult(text, true)) }
    : failure(request.id, REFUSED, text);

export const whyNotMade = (error: unknown): string =>
  error instanceof Refusal
    ? error.message
    : `Sluicegate could not check this call, so it did NOT happen: ${messageOf(error)}`;
