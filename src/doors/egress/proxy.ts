import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import type { Conversation } from "../../guard/conversation.ts";
import type { Guard } from "../../guard/guard.ts";
import { credentialsIn, redactorFor } from "../../guard/secrets/credentials.ts";
import { type Resolve, resolveBySystem } from "./addresses.ts";
import { type Authority, createAuthority } from "./authority.ts";
import { Decider } from "./decision.ts";
import { Keyring } from "./keyring.ts";
import { type ProxyParts, relay } from "./relay.ts";
import { openTunnel } from "./tunnel.ts";
import { type Dial, dialBySystem, trustIn } from "./upstream.ts";

const MAX_HEADER_BYTES = 65_536;

export interface EgressOptions {
  readonly guard: Guard;
  readonly conversation: Conversation;
  /** The real environment, from which credentials are read. */
  readonly env: NodeJS.ProcessEnv;
  /** Every address of a name. */
  readonly resolve?: Resolve | undefined;
  /** Connects to an address that has been checked. */
  readonly dial?: Dial | undefined;
}

export interface Egress {
  /** On 127.0.0.1. */
  readonly port: number;
  /** For the sandbox: a stand-in for each credential, and where to find the certificates to trust. */
  readonly environment: Record<string, string>;
  /** A public file, which the sandbox must be able to read. */
  readonly caFile?: string;
  /** Revokes the token and ends every connection. */
  close(): Promise<void>;
}

const serverFor = (parts: ProxyParts, authority: Authority | undefined, sockets: Set<Duplex>): Server => {
  const tunnels = new WeakMap<Duplex, URL>();
  // A large push may take any time to send.
  const server = createServer({ requestTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES }, (request, response) => {
    relay(parts, request, response, tunnels.get(request.socket)).catch(() => response.destroy());
  });
  server.on("connection", (socket: Duplex) => {
    sockets.add(socket);
    socket.on("error", () => socket.destroy()).once("close", () => sockets.delete(socket));
  });
  server.on("connect", ({ url = "" }, socket, head) => {
    if (tunnels.has(socket)) return void socket.destroy();
    socket.unshift(head);
    openTunnel(parts, authority, url, socket)
      .then((tunnel) => {
        if (tunnel === undefined) return;
        tunnels.set(tunnel.socket, tunnel.site);
        server.emit("connection", tunnel.socket);
      })
      .catch(() => socket.destroy());
  });
  return server;
};

/** Starts an HTTP proxy that lets through what the policy's `egress` lists, for one conversation. */
export const startEgress = async (options: EgressOptions): Promise<Egress> => {
  const { guard, conversation, env, resolve = resolveBySystem, dial = dialBySystem } = options;
  const entries = guard.policy.egress;
  const usesTls = entries.some(({ host }) => host.startsWith("https:"));
  const trust = usesTls ? trustIn(env) : undefined;
  const keyring = await Keyring.open(guard, conversation.id, env);
  const authority = usesTls ? await createAuthority() : undefined;
  const decider = new Decider(conversation, redactorFor(credentialsIn(env)));
  const sockets = new Set<Duplex>();
  const server = serverFor({ entries, decider, keyring, resolve, dial, trust }, authority, sockets);
  await once(server.listen(0, "127.0.0.1"), "listening");
  let closed: Promise<unknown> | undefined;
  return {
    port: (server.address() as AddressInfo).port,
    environment: { ...authority?.environment, ...keyring.environment() },
    ...(authority && { caFile: authority.file }),
    close: async (): Promise<void> => {
      server.close();
      for (const socket of sockets) socket.destroy();
      closed ??= Promise.all([keyring.revoke(), authority?.dispose()]);
      await closed;
    },
  };
};
