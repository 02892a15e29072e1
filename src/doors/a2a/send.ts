import { randomUUID } from "node:crypto";
import { SluicegateError } from "../../base/errors.ts";
import { importOptional } from "../../base/optional.ts";
import { secureUrl } from "../../base/secure-url.ts";
import { isList, isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import type { Card, Interface } from "./card.ts";

export interface Outgoing {
  readonly text: string;
  /** From an earlier reply, to go on with that exchange. */
  readonly contextId?: string | undefined;
  readonly taskId?: string | undefined;
}

export interface Reply extends Outgoing {
  /** The whole message or task, in the protocol's JSON form. */
  readonly result: JsonObject;
}

export type Route = Interface & { readonly url: string };

/** The card's first address that can be spoken to. */
export const routeOf = ({ supportedInterfaces = [] }: Card): Route => {
  const chosen = supportedInterfaces.find(
    ({ protocolBinding = "", protocolVersion = "" }) =>
      ["JSONRPC", "HTTP+JSON"].includes(protocolBinding) && !protocolVersion.startsWith("0."),
  );
  if (chosen) return { ...chosen, url: secureUrl(chosen.url ?? "").href };
  throw new SluicegateError(
    "server/bad-answer",
    "the agent offers neither JSON-RPC nor HTTP+JSON in A2A 1.0",
    "ask its owner for one of them",
  );
};

const textsOf = (holder: Json | undefined): string[] =>
  isObject(holder) && isList(holder.parts)
    ? holder.parts.flatMap((part) => (isObject(part) && typeof part.text === "string" ? [part.text] : []))
    : [];

const replyOf = (result: JsonObject): Reply => {
  const { status, artifacts, contextId, id, taskId = id } = result;
  const holders = [result, isObject(status) ? status.message : undefined, ...(isList(artifacts) ? artifacts : [])];
  return {
    text: holders.flatMap(textsOf).join("\n"),
    contextId: typeof contextId === "string" ? contextId : undefined,
    taskId: typeof taskId === "string" ? taskId : undefined,
    result,
  };
};

export type Send = (message: Outgoing, signal: AbortSignal | undefined) => Promise<Reply>;

/** The client is built here, since one built elsewhere would choose its own address and follow redirects. */
export const senderTo = async (card: Card, route: Route, fetchImpl: typeof fetch): Promise<Send> => {
  const protocol = await importOptional<typeof import("@a2a-js/sdk")>("@a2a-js/sdk");
  const sdk = await importOptional<typeof import("@a2a-js/sdk/client")>("@a2a-js/sdk/client");
  const transports = [new sdk.JsonRpcTransportFactory({ fetchImpl }), new sdk.RestTransportFactory({ fetchImpl })];
  const client = await new sdk.ClientFactory({ transports }).createFromAgentCard(
    protocol.AgentCard.fromJSON({ name: card.name, supportedInterfaces: [route] }),
  );
  return async ({ text, contextId, taskId }, signal): Promise<Reply> => {
    const message = { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }], contextId, taskId };
    const result = await client.sendMessage(protocol.SendMessageRequest.fromJSON({ message }), { signal });
    const json = "messageId" in result ? protocol.Message.toJSON(result) : protocol.Task.toJSON(result);
    return replyOf(json as JsonObject);
  };
};
