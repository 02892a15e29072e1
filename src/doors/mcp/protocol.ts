import type { JsonObject } from "../../kernel/json.ts";
import { objectAt, type Request } from "./wire.ts";

// From revision 2026-07-28 there is no `initialize`: every request carries these in its `_meta`.
export const MODERN_REVISION = "2026-07-28";
export const LEGACY_REVISION = "2025-11-25";
export const REVISIONS = ["2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18", LEGACY_REVISION, MODERN_REVISION];
export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
export const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";
export const CLIENT_KEY = "io.modelcontextprotocol/clientInfo";
export const SERVER_KEY = "io.modelcontextprotocol/serverInfo";
export const SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId";

/** Who every server is told that its client is. */
export const CLIENT = { name: "sluicegate", version: "1" };

const metaOf = ({ params }: Request): JsonObject => objectAt(params, "_meta") ?? {};

export const isModern = (request: Request): boolean => VERSION_KEY in metaOf(request);

/** The params that a request of our own needs, to be made in the same revision and for the same client. */
export const envelopeOf = (request: Request): JsonObject => {
  const kept = Object.entries(metaOf(request)).filter(([key]) =>
    [VERSION_KEY, CAPABILITIES_KEY, CLIENT_KEY].includes(key),
  );
  return isModern(request) ? { _meta: Object.fromEntries(kept) } : {};
};

/** A result of our own, in the request's revision. */
export const completed = (request: Request, result: JsonObject): JsonObject =>
  isModern(request) ? { ...result, resultType: "complete" } : result;
