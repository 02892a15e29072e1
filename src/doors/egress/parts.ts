import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Conversation } from "../../guard/conversation.ts";
import type { Decider } from "./decider.ts";
import type { Keyring } from "./keyring.ts";
import type { Notify } from "./notices.ts";
import type { Target } from "./target.ts";
import type { Upstream } from "./upstream.ts";

/** What one proxy works with. */
export interface ProxyParts {
  readonly conversation: Conversation;
  readonly decider: Decider;
  readonly keyring: Keyring;
  readonly upstream: Upstream;
  readonly notify: Notify;
  readonly connectInside: ((port: number) => Promise<Duplex | undefined>) | undefined;
}

/** One request from the sandbox, and the way to answer it. */
export interface Exchange {
  readonly target: Target;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Aborted if the client leaves before its answer is complete. */
  readonly signal: AbortSignal;
}
