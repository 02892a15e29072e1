// What the server tells the page. Every text in it has passed through `visible`.

export type Scope = "once" | "conversation" | "project";
export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export interface Badge {
  readonly text: string;
  readonly tone: Tone;
}

export interface Step {
  readonly name: string;
  readonly step: number;
}

export interface Whose {
  /** The conversation's pseudonym, which is all that the page ever sends back. */
  readonly scope: string;
  readonly conversation: string;
  readonly caller: string | undefined;
}

/** What the page polls for. */
export interface Pulse {
  readonly waiting: readonly string[];
  readonly alerts: number;
  readonly seq: number;
}

export interface Datum {
  readonly name: string;
  readonly value: string;
  readonly origin: string | undefined;
  /** How many characters of the value are not shown. */
  readonly cut: number;
}

export interface Approval extends Whose {
  readonly id: string;
  readonly tool: string;
  readonly asked: string;
  readonly scopes: readonly Scope[];
  /** Set if a plain yes covers more than one call. */
  readonly lastsMs?: number | undefined;
  readonly goesTo: readonly string[];
  readonly data: readonly Datum[];
  readonly reasons: readonly string[];
  readonly blame: readonly Step[];
  readonly plan: { readonly line: number; readonly lines: readonly string[] } | undefined;
  /** What a yes covers although the card does not show it. */
  readonly unseen: readonly string[];
  /** The whole question, where its parts were not kept. */
  readonly text: string | undefined;
}

export interface Summary extends Whose {
  readonly badges: readonly Badge[];
  readonly steps: number;
  readonly used: string | undefined;
  readonly frozen: boolean;
}

export interface Listing {
  readonly conversations: readonly Summary[];
  readonly more: number;
}

/** One entry of the log, or a run of like ones. */
export interface Moment {
  readonly time: string;
  readonly steps: readonly [first: number, last: number] | undefined;
  readonly times: number;
  readonly badge: Badge;
  readonly title: string;
  readonly destinations: readonly string[];
  readonly targets: readonly string[];
  readonly notes: readonly string[];
}

export interface Source extends Step {
  readonly kinds: readonly ("untrusted" | "private" | "secret")[];
}

export interface Sink extends Step {
  readonly effect: string;
  readonly destinations: readonly string[];
  readonly outcome: Badge;
  readonly times: number;
}

export interface Flow {
  readonly sources: readonly Source[];
  readonly sinks: readonly Sink[];
  /** By position in those lists. */
  readonly edges: readonly { readonly from: number; readonly to: number; readonly blamed: boolean }[];
  readonly moreSources: number;
  readonly moreSinks: number;
}

export interface Terms {
  readonly tool: string;
  readonly limits: readonly string[];
}

export interface Story extends Summary {
  readonly flow: Flow;
  readonly moments: readonly Moment[];
  readonly page: number;
  readonly pages: number;
  readonly mandate: { readonly request: number; readonly grants: readonly Terms[] } | undefined;
}

/** A policy's grant, a standing approval or a token. */
export interface Permission {
  readonly id: string;
  readonly title: string;
  readonly facts: readonly string[];
  readonly revoked: boolean;
}

export interface Permissions {
  readonly grants: readonly Permission[];
  /** Why the policy's grants cannot be listed. */
  readonly noPolicy: string | undefined;
  readonly standing: readonly Permission[];
  readonly tokens: readonly Permission[];
}

export interface Warning extends Whose {
  readonly id: string;
  readonly time: string;
  readonly title: string;
  readonly tool: string | undefined;
  readonly step: number | undefined;
  readonly destinations: readonly string[];
  readonly made: boolean | undefined;
  readonly acknowledged: boolean;
}

export interface Chain {
  readonly ok: boolean;
  readonly entries: number;
  readonly head: string;
  readonly problem?: string | undefined;
}
