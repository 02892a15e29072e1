import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Conversation } from "../../guard/conversation.ts";
import type { Decider } from "./decider.ts";
import type { Remote } from "./git/remote.ts";
import type { Keyring } from "./keyring.ts";
import type { Links } from "./links.ts";
import type { Logins } from "./logins.ts";
import type { Notify } from "./notices.ts";
import type { Programs } from "./programs.ts";
import type { Target } from "./target.ts";
import type { Upstream } from "./upstream.ts";

/** What one proxy works with. */
export interface ProxyParts {
  readonly conversation: Conversation;
  readonly decider: Decider;
  readonly keyring: Keyring;
  readonly upstream: Upstream;
  readonly programs: Programs;
  readonly remote: Remote | undefined;
  readonly logins: Logins;
  readonly links: Links;
  /** For other repositories at the same host: whether each can be read with no login. */
  readonly isPublic: Map<string, boolean>;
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
  /** Called once it is certain that the request leaves the sandbox. */
  readonly onAllowed?: () => void;
}
