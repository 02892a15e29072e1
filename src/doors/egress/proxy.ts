import { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { MINUTE_MS } from "../../base/durations.ts";
import type { Waiting } from "../../guard/approvals/questions.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Guard } from "../../guard/guard.ts";
import { credentialsIn, redactorFor } from "../../guard/secrets/credentials.ts";
import { type Resolve, resolveBySystem } from "./addresses.ts";
import { createAuthority } from "./authority.ts";
import { type Dial, dialBySystem } from "./connection.ts";
import { Decider } from "./decider.ts";
import { isEgressTool } from "./decision.ts";
import { remoteFor } from "./git/remote.ts";
import type { GitSetting } from "./git/settings.ts";
import { openHostPort } from "./host-port.ts";
import { Keyring } from "./keyring.ts";
import { Links } from "./links.ts";
import { loginLinesOfProject } from "./login-files.ts";
import { Logins } from "./logins.ts";
import { type Notify, withoutRepeats } from "./notices.ts";
import { Programs } from "./programs.ts";
import { proxyServer } from "./server.ts";
import { Upstream } from "./upstream.ts";

export interface EgressOptions {
  readonly guard: Guard;
  readonly conversation: Conversation;
  /** The real environment, from which credentials are read. */
  readonly env: NodeJS.ProcessEnv;
  /** Given one line for each hold and each refusal, since most programs hide a proxy's reply. */
  readonly notify?: Notify | undefined;
  /** How long a request waits for a person's answer. The default is a minute. */
  readonly holdMs?: number | undefined;
  /** Awaited before each decision. If it fails, the request is not made. */
  readonly beforeRequest?: (() => Promise<void>) | undefined;
  /** Connects to a port of the sandbox's own loopback. Undefined if nothing listens there. */
  readonly connectInside?: ((port: number) => Promise<Duplex | undefined>) | undefined;
  /** Also opens a port on 127.0.0.1, which needs the password in `proxyUrl`. */
  readonly listen?: boolean | undefined;
  /** What the sandbox can write, beside the project. The proxy runs no program from there. */
  readonly writable?: readonly string[] | undefined;
  /** Every address of a name. */
  readonly resolve?: Resolve | undefined;
  /** Connects to an address that has been checked. */
  readonly dial?: Dial | undefined;
}

export interface Egress {
  /** Only with `listen`. */
  readonly port: number | undefined;
  readonly proxyUrl: string | undefined;
  /** For the sandbox: a stand-in for each credential, and where to find the certificates to trust. */
  readonly environment: Record<string, string>;
  /** Settings for the sandbox's git. */
  readonly gitConfig: GitSetting[];
  /** A public file, which the sandbox must be able to read. */
  readonly caFile: string;
  /** Serves a connection that came from the sandbox. */
  accept(socket: Duplex): void;
  /** The questions that this proxy has asked and that still wait. */
  waiting(): Promise<{ id: string; text: string }[]>;
  /** Passes on a person's yes, for the conversation where a yes can stand. Never let a model reach this. */
  approve(ids: readonly string[]): Promise<void>;
  /** Revokes the token and ends every connection. */
  close(): Promise<void>;
}

/** Starts the HTTP proxy that is the only way out of one conversation's sandbox. */
export const startEgress = async (options: EgressOptions): Promise<Egress> => {
  const { guard, conversation, env, holdMs = MINUTE_MS, beforeRequest, connectInside } = options;
  const notify = withoutRepeats(options.notify);
  const keyring = await Keyring.open(guard, conversation.id, env);
  const programs = new Programs(env, [guard.policy.project, ...(options.writable ?? [])]);
  const [authority, remote] = await Promise.all([createAuthority(), remoteFor(guard.policy, programs)]);
  const redact = redactorFor(credentialsIn(env));
  const decider = new Decider({ conversation, redact, notify, holdMs, beforeRequest });
  const upstream = new Upstream(env, options.resolve ?? resolveBySystem, options.dial ?? dialBySystem);
  const logins = new Logins(programs, remote, await loginLinesOfProject(guard.policy.project));
  const own = { conversation, decider, keyring, upstream, programs, remote, logins, notify, connectInside };
  const server = proxyServer({ ...own, links: new Links(), isPublic: new Map() }, authority);
  const hostPort = options.listen ? await openHostPort(server) : undefined;
  const questions = async (): Promise<Waiting[]> =>
    (await guard.waiting()).filter((each) => each.conversation === conversation.id && isEgressTool(each.tool));
  let closed: Promise<unknown> | undefined;
  return {
    port: hostPort?.port,
    proxyUrl: hostPort?.proxyUrl,
    environment: {
      ...authority.environment,
      ...logins.environment(guard.policy.sandbox.env),
      ...keyring.environment(),
    },
    gitConfig: [...keyring.gitConfig(), ...(remote?.settings ?? [])],
    caFile: authority.file,
    accept: (socket): void => {
      if (closed) socket.destroy();
      else server.serve(socket instanceof Socket ? socket.setNoDelay() : socket);
    },
    waiting: async (): Promise<{ id: string; text: string }[]> =>
      (await questions()).filter(({ id }) => decider.hasAsked(id)).map(({ id, text }) => ({ id, text })),
    approve: async (ids): Promise<void> => {
      for (const { id } of await questions()) if (ids.includes(id)) await guard.answer(id, "conversation");
    },
    close: async (): Promise<void> => {
      for (const part of [hostPort, server, decider, upstream]) part?.close();
      closed ??= Promise.all([keyring.revoke(), authority.dispose()]);
      await closed;
    },
  };
};
