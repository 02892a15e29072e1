import { setTimeout as sleep } from "node:timers/promises";
import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { type Definition, hashOf, type Known, launchFrom } from "../../guard/policy/lock.ts";
import { isObject, type JsonObject } from "../../kernel/json.ts";
import { connectTo } from "./connect.ts";
import { instructionsIn, LISTINGS, listAll } from "./definitions.ts";
import { DEFAULT_MAX_MESSAGE_BYTES } from "./lines.ts";
import { CAPABILITIES_KEY, CLIENT, CLIENT_KEY, LEGACY_REVISION, MODERN_REVISION, VERSION_KEY } from "./protocol.ts";
import type { Connect, Upstream } from "./upstream.ts";
import { failure, isRequest, objectAt, ownId, REDIRECTED, REFUSED } from "./wire.ts";

const START_TIMEOUT_MS = 120_000;
// Some servers of the 2025 revisions never answer a request that comes before `initialize`.
const PROBE_TIMEOUT_MS = 5000;

// Servers list other tools, or word them differently, for clients that can do more.
const CAPABILITY_SETS: readonly JsonObject[] = [
  {},
  {
    roots: { listChanged: true },
    sampling: { tools: {} },
    elicitation: { form: {}, url: {} },
    tasks: { requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
  },
];

const listEverything = async (
  upstream: Upstream,
  modern: boolean,
  capabilities: JsonObject,
  timeout: number,
): Promise<Definition[] | undefined> => {
  const envelope: JsonObject = modern
    ? { _meta: { [VERSION_KEY]: MODERN_REVISION, [CAPABILITIES_KEY]: capabilities, [CLIENT_KEY]: CLIENT } }
    : {};
  const opening = modern
    ? { method: "server/discover", params: envelope }
    : { method: "initialize", params: { protocolVersion: LEGACY_REVISION, capabilities, clientInfo: CLIENT } };
  const { result, error } = (await upstream.request({ id: ownId(), ...opening }, AbortSignal.timeout(timeout))) ?? {};
  if (!modern && isObject(error) && error.code === REDIRECTED)
    throw new SluicegateError("server/bad-answer", printable(String(error.message), 500));
  if (result === undefined) return undefined;
  if (!modern) {
    upstream.send({ method: "notifications/initialized" });
    // Lets the server act on that notification, which is when some add tools.
    await upstream.request({ id: ownId(), method: "ping" }, AbortSignal.timeout(PROBE_TIMEOUT_MS));
  }
  const definitions = instructionsIn(result);
  for (const method of LISTINGS.keys()) {
    const offered = objectAt(objectAt(result, "capabilities"), method.split("/")[0] ?? "");
    if (offered) definitions.push(...(await listAll(upstream, method, envelope)));
  }
  return definitions;
};

const visit = async (
  connect: Connect,
  modern: boolean,
  capabilities: JsonObject,
  timeout: number,
): Promise<Definition[] | undefined> => {
  const upstream: Upstream = connect({
    maxMessageBytes: DEFAULT_MAX_MESSAGE_BYTES,
    warn: (): void => undefined,
    onMessage: (message): void => {
      if (isRequest(message)) upstream.send(failure(message.id, REFUSED, "Only listing definitions."));
    },
  });
  const giveUp = async (): Promise<never> => {
    await sleep(2 * START_TIMEOUT_MS, undefined, { ref: false });
    throw new SluicegateError(
      "server/bad-answer",
      "the server did not finish listing its definitions",
      "check that it runs by itself",
    );
  };
  try {
    return await Promise.race([listEverything(upstream, modern, capabilities, timeout), giveUp()]);
  } finally {
    const closed = upstream.close();
    upstream.kill();
    await closed;
  }
};

/** Starts a server, in both protocol eras, and returns every distinct definition that it shows. It calls no tool. */
export const survey = async (server: Known, headersFrom: readonly string[] = []): Promise<Definition[]> => {
  const launch = launchFrom(server);
  const found: Definition[] = [];
  let answered = false;
  for (const modern of [false, true]) {
    for (const [index, capabilities] of CAPABILITY_SETS.entries()) {
      const timeout = modern && index === 0 && answered ? PROBE_TIMEOUT_MS : START_TIMEOUT_MS;
      const definitions = await visit(
        connectTo(launch, headersFrom, modern || index > 0),
        modern,
        capabilities,
        timeout,
      );
      if (definitions === undefined) break;
      answered = true;
      found.push(...definitions);
    }
  }
  if (!answered) {
    const [what, help] =
      "url" in launch
        ? ["address", "check that it is the final one, and give any credential with --header-from"]
        : ["command", "check the command after `--`"];
    throw new SluicegateError("server/bad-answer", `the ${what} did not answer as an MCP server`, help);
  }
  return [...new Map(found.map((each) => [`${each.name}\0${hashOf(each)}`, each])).values()];
};
