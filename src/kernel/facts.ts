import type { Part } from "./call.ts";
import type { Ceiling } from "./ceiling.ts";
import type { Contract } from "./contract.ts";
import type { FileFact } from "./files.ts";
import type { LiveGrant } from "./grant.ts";
import type { Origin, Parties } from "./label.ts";

/** From loosest to strictest. */
export const MODES = ["observe", "auto", "ask", "read-only"] as const;
export type Mode = (typeof MODES)[number];

export const RESPONSES = ["ask", "block", "trip"] as const;

export interface Settings {
  readonly mode: Mode;
  /** The user's own addresses, normalised. */
  readonly user: readonly string[];
  readonly circle: readonly string[];
  readonly deny: readonly string[];
}

/** What a conversation knows of one value. Each key below uses one of these fields. */
export interface Fact {
  readonly request?: number;
  readonly origin?: Origin;
  readonly readers?: Parties;
}

export const factKey = {
  /** A person's words named the value, most recently in `request`. */
  named: (normal: string): string => `named\0${normal}`,
  /** A trusted or vouching field of the result at `origin` held it. */
  vouched: (kind: string, normal: string): string => `vouched\0${kind}\0${normal}`,
  /** It identifies something that `readers` can read. */
  audience: (kind: string, normal: string): string => `audience\0${kind}\0${normal}`,
  /** It first appeared in the untrusted result at `origin`. Used only for blame. */
  seen: (normal: string): string => `seen\0${normal}`,
  /** A result held this link, and no model put it there. */
  quoted: (normal: string): string => `quoted\0${normal}`,
  /** A person let this tool reach this destination from now on. */
  standing: (tool: string, party: string): string => `standing\0${tool}\0${party}`,
};

/** No name is longer, so longer values are never looked up. */
export const MAX_NAME_LENGTH = 4096;

export const factKeysOf = ({ value, normal, kind, role }: Part): string[] => {
  if (value === null || normal.length > MAX_NAME_LENGTH) return [];
  return [
    factKey.named(normal),
    ...(kind === undefined ? [] : [factKey.vouched(kind, normal)]),
    ...(kind !== undefined && role === "target" ? [factKey.audience(kind, normal)] : []),
    ...(role === "content" ? [] : [factKey.seen(normal)]),
  ];
};

/** All that a decision depends on, besides the call. */
export interface Facts {
  readonly settings: Settings;
  readonly contract: Contract;
  readonly grants: readonly LiveGrant[];
  /** From a token. No mode and no approval lets a call past it. */
  readonly ceiling?: Ceiling | undefined;
  /** The number of the request in progress, or null between requests. */
  readonly request: number | null;
  /** That request's words, from `phrasesOf`. */
  readonly phrases: string;
  /** A person has frozen the conversation, or a detector has ended its run. */
  readonly halted?: "frozen" | "tripped" | undefined;
  /** The call goes out, and its arguments hold one of the policy's canaries or a known credential. */
  readonly carries?: "canary" | "known-secret" | undefined;
  readonly files?: readonly FileFact[] | undefined;
  /** A person said no to this very call. No standing approval covers it, and within that request nothing does. */
  readonly refused?: "this-request" | "earlier" | undefined;
  /** What a detector makes of the call. It can only add an objection. */
  readonly alarm?: "ask" | "block" | undefined;
  /** Holds at least the keys that `questionsFor` lists. */
  readonly known: ReadonlyMap<string, Fact>;
}
