import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { hostnameOf } from "./target.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const MAX_BUNDLE_BYTES = 10_000_000;

export type Dial = (address: string, port: number) => Socket;

export const dialBySystem: Dial = (host, port) => connect({ host, port });

/** The system's roots, and those that the real environment adds. */
export const trustIn = ({ NODE_EXTRA_CA_CERTS: file }: NodeJS.ProcessEnv): SecureContext =>
  createSecureContext(file ? { ca: [...rootCertificates, readText(file, "input", MAX_BUNDLE_BYTES)] } : {});

const ready = async (socket: Socket, event: string): Promise<Socket> => {
  try {
    await once(socket, event, { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
};

const firstToAnswer = async (addresses: readonly string[], port: number, dial: Dial): Promise<Socket> => {
  for (const address of addresses) {
    const socket = await ready(dial(address, port), "connect").catch(() => undefined);
    if (socket) return socket;
  }
  throw new SluicegateError("server/unreachable", "Sluicegate could not connect to the host", "check that it is up");
};

/** Nothing is written to the socket until the host has proved its name. */
export const connectTo = async (
  site: URL,
  addresses: readonly string[],
  dial: Dial,
  secureContext: SecureContext | undefined,
): Promise<Socket> => {
  const isSecure = site.protocol === "https:";
  const socket = await firstToAnswer(addresses, Number(site.port || (isSecure ? 443 : 80)), dial);
  if (!isSecure) return socket;
  const host = hostnameOf(site);
  const names = isIP(host) ? { host } : { host, servername: host };
  const secure = connectTls({ socket, ...names, ...(secureContext && { secureContext }), rejectUnauthorized: true });
  return ready(secure, "secureConnect").catch((cause: unknown) => {
    const help = "if its certificate is from a private authority, set NODE_EXTRA_CA_CERTS outside the sandbox";
    throw new SluicegateError("server/unverified", "Sluicegate could not verify the host, and sent nothing", help, {
      cause,
    });
  });
};
