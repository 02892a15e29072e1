// What a hook, or the program that stands in for a command, can ask of a keeper. Nothing in the sandbox reaches it.
import type { Address } from "../../hooks/addresses.ts";
import type { Opening } from "../openings.ts";
import type { Ending } from "../process/protocol.ts";

/** What a hook has decided about one command. */
export interface Ticket {
  readonly call: string;
  readonly command: string;
  /** The command starts only if a person says yes, and then it runs outside. */
  readonly outside?: boolean;
  /** The command starts only if a person says yes, and that answers these questions of the proxy's. */
  readonly approves?: readonly string[];
  readonly opens?: readonly Opening[];
}

export interface Join {
  readonly type: "join";
  readonly shell: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly merged: boolean;
  readonly onlyReads: boolean;
  /** Claude Code's whole script. The other clients' command is that of their ticket. */
  readonly script?: string;
  readonly ticket?: string | undefined;
  readonly reportFile?: string | undefined;
}

/** A command that is about to start, and what its text shows that it will want. */
export interface Announcement {
  readonly command: string;
  readonly addresses: readonly Address[];
}

export type Request =
  | Join
  /** Proves that the sandbox works, and starts one. `readable` is what the client keeps for this conversation. */
  | { readonly type: "prepare"; readonly readable: readonly string[] }
  /** What the proxy would ask about these requests, and what it left unanswered when this command last ran. */
  | ({ readonly type: "questions"; readonly readable: readonly string[] } & Announcement)
  | { readonly type: "ticket"; readonly ticket: Ticket; readonly piped: boolean }
  /** One of the client's own tools is about to open these files. */
  | { readonly type: "opening"; readonly paths: readonly string[]; readonly writes: boolean }
  /** Holds the sandbox still until that call has finished. */
  | { readonly type: "editing"; readonly call: string }
  /** The user has spoken, so no edit waits any more. */
  | { readonly type: "prompted" }
  /** A call has ended. The answer is what the user has yet to be told. */
  | { readonly type: "finished"; readonly call: string; readonly ran: boolean }
  | { readonly type: "close" };

export interface Answers {
  readonly prepare: null;
  readonly questions: readonly { readonly id: string; readonly text: string }[];
  readonly ticket: string;
  /** Those of the paths that are this conversation's own temporary files. */
  readonly opening: readonly string[];
  readonly editing: null;
  readonly prompted: null;
  readonly finished: readonly string[];
  readonly close: null;
}

export type Answer<T = unknown> =
  { readonly value: T } | { readonly problem: string; readonly code?: string | undefined };

/** The last message of a join. */
export type Outcome = Answer<Ending | "outside">;
