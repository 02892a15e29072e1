import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { Conversation } from "../../guard/conversation.ts";
import type { Guard } from "../../guard/guard.ts";

export interface EgressOptions {
  readonly guard: Guard;
  readonly conversation: Conversation;
  /** The real environment, from which credentials are read. */
  readonly env: NodeJS.ProcessEnv;
  /** Every address of a name. */
  readonly resolve?: ((name: string) => Promise<readonly string[]>) | undefined;
  /** Connects to an address that has been checked. */
  readonly dial?: ((address: string, port: number) => Socket) | undefined;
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

export const startEgress = async (_options: EgressOptions): Promise<Egress> => {
  const server = createServer((_request, response) => response.writeHead(403).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    environment: {},
    close: async (): Promise<void> => {
      server.close().closeAllConnections();
    },
  };
};
