import type { Launch } from "../../../guard/policy/identity.ts";
import type { Client } from "../../../guard/workspace/client-files.ts";

export interface Place {
  readonly file: string;
  readonly line: number;
}

/** The cause never quotes the file, which may hold secrets. */
export interface Problem {
  readonly place: Place;
  readonly cause: string;
}

export interface ConfiguredServer {
  readonly name: string;
  readonly place: Place;
  /** The server itself, as written, with no gateway in front. It may hold secrets, so it is never printed as it is. */
  readonly launch: Launch;
  /** As written: placeholders are not expanded. */
  readonly env: Readonly<Record<string, string>>;
  readonly disabled: boolean;
  /** The one project that it is set up for, where a file of the user's says so. */
  readonly project?: string | undefined;
  /** If a gateway wraps it, that gateway's policy file. */
  readonly gatewayPolicy: string | undefined;
  /** The names of settings that hold a token as plain text. */
  readonly plaintextTokens: readonly { readonly name: string; readonly place: Place }[];
}

export interface OtherHook {
  readonly command: string;
  readonly place: Place;
  /** It sees a shell command before that runs, so it could rewrite it. */
  readonly mayRewrite: boolean;
}

export interface ClientSetup {
  /** "unknown" is a file that was given by path and belongs to no client that we know. */
  readonly client: Client | "unknown";
  readonly files: readonly string[];
  /** Of two with one name, the one that the client uses comes first. */
  readonly servers: readonly ConfiguredServer[];
  /** Our hooks, if every event that they need is there and no setting switches them off. */
  readonly hooks: { readonly policy: string; readonly place: Place } | undefined;
  /** Why `hooks` is undefined although some of our hooks are there. */
  readonly hooksFault?: (Problem & { readonly fix: string }) | undefined;
  /** Whether its settings send every shell command to our sandbox, and if our hooks are there, why not. */
  readonly sandbox: { readonly enforced: boolean; readonly fault?: Problem & { readonly fix: string } };
  /** The user's own hooks. They run outside the sandbox. */
  readonly otherHooks: readonly OtherHook[];
  readonly skills: readonly { readonly name: string; readonly place: Place }[];
  /** Files that could not be read. */
  readonly problems: readonly Problem[];
}
