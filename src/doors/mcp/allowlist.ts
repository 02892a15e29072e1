import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../base/durations.ts";
import type { Permit } from "../../guard/door.ts";
import { isList, isObject, type Json, type JsonObject, own } from "../../kernel/json.ts";
import { isTrusted } from "../../kernel/label.ts";
import { CAPABILITIES_KEY, CLIENT, CLIENT_KEY, LEGACY_REVISION, REVISIONS, VERSION_KEY } from "./protocol.ts";
import { INITIALIZED } from "./upstream.ts";
import { isId, type Notification, objectAt, type Request, unmarked } from "./wire.ts";

// What a server may get of a client's request. A field that is not listed here is left out.

/** Gives what is passed on of a value, or undefined to leave it out. */
type Rule = (value: Json) => Json | undefined;

/** In the order of the rules, so that the order of keys says nothing either. */
const fields =
  (rules: Readonly<Record<string, Rule>>) =>
  (value: Json): JsonObject | undefined => {
    if (!isObject(value)) return undefined;
    const kept: Record<string, Json> = {};
    for (const key in rules) {
      const given = own(value, key);
      const passed = given === undefined ? undefined : rules[key]?.(given);
      if (passed !== undefined) kept[key] = passed;
    }
    return kept;
  };

const oneOf =
  (allowed: readonly Json[], otherwise?: Json): Rule =>
  (value): Json | undefined =>
    allowed.includes(value) ? value : otherwise;

/** For a value that the gateway goes on to decide, look up or replace before it sends the request. */
const checkedLater: Rule = (value) => value;
const listCheckedLater: Rule = (value) => (isList(value) ? value : undefined);
const flag = oneOf([true, false]);
const present = fields({});
const ourClient: Rule = () => CLIENT;
const level = oneOf(["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]);

const LIFETIMES = [MINUTE_MS, HOUR_MS, DAY_MS];
const roundedLifetime: Rule = (value) => LIFETIMES.find((each) => each >= Number(unmarked(value))) ?? 7 * DAY_MS;

const APP_TYPE = "text/html;profile=mcp-app";

// `tasks.requests` is left out: a server then asks the client directly, and needs no task id that the client made up.
const capabilities = fields({
  roots: fields({ listChanged: flag }),
  sampling: fields({ context: present, tools: present }),
  elicitation: fields({ form: fields({ applyDefaults: flag }), url: present }),
  tasks: fields({ list: present, cancel: present }),
  extensions: fields({
    "io.modelcontextprotocol/tasks": present,
    "io.modelcontextprotocol/events": present,
    "io.modelcontextprotocol/skills": present,
    "io.modelcontextprotocol/ui": fields({
      mimeTypes: (types) => (isList(types) && types.includes(APP_TYPE) ? [APP_TYPE] : []),
    }),
  }),
});

const META = {
  // No server has this revision, so it answers with those that it has.
  [VERSION_KEY]: oneOf(REVISIONS, "9999-12-31"),
  [CAPABILITIES_KEY]: capabilities,
  [CLIENT_KEY]: ourClient,
  "io.modelcontextprotocol/logLevel": level,
  progressToken: (token: Json): Json | undefined => (isId(token) ? checkedLater(token) : undefined),
};
const _meta = fields(META);

const PAGE = { cursor: (cursor: Json): Json | undefined => checkedLater(cursor) ?? undefined };
const TASK = { taskId: checkedLater };
const RETRY = { requestState: checkedLater, inputResponses: checkedLater };

const PARAMS: Readonly<Record<string, Readonly<Record<string, Rule>>>> = {
  initialize: { protocolVersion: oneOf(REVISIONS, LEGACY_REVISION), capabilities, clientInfo: ourClient },
  "server/discover": {},
  ping: {},
  "logging/setLevel": { level },
  "tools/list": PAGE,
  "prompts/list": PAGE,
  "resources/list": PAGE,
  "resources/templates/list": PAGE,
  "tasks/list": PAGE,
  "tasks/get": TASK,
  "tasks/result": TASK,
  "tasks/cancel": TASK,
  "tasks/update": { ...TASK, inputResponses: checkedLater },
  "tools/call": { name: checkedLater, arguments: checkedLater, task: fields({ ttl: roundedLifetime }), ...RETRY },
  "prompts/get": { name: checkedLater, arguments: checkedLater, ...RETRY },
  "resources/read": { uri: checkedLater, ...RETRY },
  "resources/subscribe": { uri: checkedLater },
  "resources/unsubscribe": { uri: checkedLater },
  "completion/complete": { ref: checkedLater, argument: checkedLater, context: checkedLater },
  "subscriptions/listen": {
    notifications: fields({
      toolsListChanged: flag,
      promptsListChanged: flag,
      resourcesListChanged: flag,
      resourceSubscriptions: listCheckedLater,
      taskIds: listCheckedLater,
    }),
  },
};
const REBUILDERS = new Map(Object.entries(PARAMS).map(([method, rules]) => [method, fields({ ...rules, _meta })]));

export const isPaged = (method: string): boolean => own(PARAMS, method) === PAGE;

/** An unknown method is a call, and all its parameters but `_meta` are the arguments that are decided. */
const ofUnknownMethod = ({ _meta: given = null, ...args }: JsonObject): JsonObject => {
  const kept = _meta(given);
  return kept ? { ...args, _meta: kept } : args;
};

export const rebuiltRequest = ({ id, method, params }: Request): Request => {
  const kept = params && (REBUILDERS.get(method) ?? ofUnknownMethod)(params);
  return kept ? { id, method, params: kept } : { id, method };
};

/** These say all in their name. A cancellation is written by `OwnIds`, and no other notification is passed on. */
export const rebuiltNotification = ({ method }: Notification): Notification | undefined =>
  [INITIALIZED, "notifications/roots/list_changed"].includes(method) ? { method } : undefined;

/** No one can have steered the call, or it is a read that goes to no one, whose arguments could hold anything anyway. */
const mayCarryAnything = ({ inherited, contract: { effect, audience, args } }: Permit): boolean =>
  inherited.secret === null &&
  (isTrusted(inherited) ||
    (effect === "read" && audience === undefined && args.every(({ role }) => role !== "destination")));

/** Puts back a call's other `_meta`, such as trace context and vendors' keys, where it can leak nothing. */
export const withVendorMeta = (rebuilt: Request, { params }: Request, permit: Permit): Request => {
  const given = objectAt(params, "_meta");
  // A retry goes on under an earlier permit, which knows nothing of what was read since.
  if (given === undefined || params?.requestState !== undefined || !mayCarryAnything(permit)) return rebuilt;
  const vendors = Object.entries(given).filter(
    ([key]) => !/^(?:io\.modelcontextprotocol\/|progress_?token$)/i.test(key),
  );
  const merged = { ...Object.fromEntries(vendors), ...objectAt(rebuilt.params, "_meta") };
  return { ...rebuilt, params: { ...rebuilt.params, _meta: merged } };
};
