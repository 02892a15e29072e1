export { type PinnedAgent, pinnedAgent } from "../../guard/policy/lock.ts";
export { type Agent, type AgentOptions, connectAgent } from "./agent.ts";
export type { Card } from "./card.ts";
export { type CheckedCard, checkCard, type Expected } from "./check.ts";
export { cardUrl, fetchCard, type Limits } from "./fetch.ts";
export { readKeys } from "./keys.ts";
export { CardRefusal, type Reason } from "./reasons.ts";
export type { Outgoing, Reply } from "./send.ts";
export { type Verification, verifyCard } from "./signature.ts";
