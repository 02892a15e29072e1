/** On the sandbox's own loopback. The supervisor opens them, and hands them to `run`. */
export const PROXY_PORT = 3128;
export const RELAY_PORT = 1080;

/** Holds the relay's port, and tells `sluicegate hook` that it is inside. */
export const RELAY_VARIABLE = "SLUICEGATE_RELAY";

/** Carries JSON lines between `run` and the supervisor: a `Launch` and then signals go in, and an `Ending` comes out. */
export const CONTROL_FD = 3;

export interface Launch {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

export type Ending = { readonly code: number } | { readonly signal: NodeJS.Signals };
