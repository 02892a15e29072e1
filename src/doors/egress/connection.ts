import { once } from "node:events";
import { request } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { loginFor } from "./outer-proxy.ts";
import { hostnameOf, portOf } from "./target.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const MAX_BUNDLE_BYTES = 10_000_000;

export type Dial = (address: string, port: number) => Socket;

export const dialBySystem: Dial = (host, port) => connect({ host, port, noDelay: true });

/** The system's roots, and those that the real environment adds. */
export const trustIn = (env: NodeJS.ProcessEnv): SecureContext => {
  const files = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap((file) => file || []);
  const added = files.map((file) => readText(file, "input", MAX_BUNDLE_BYTES));
  return createSecureContext(added.length > 0 ? { ca: [...rootCertificates, ...added] } : {});
};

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
const secured = async (socket: Socket, site: URL, trust: () => SecureContext): Promise<Socket> => {
  if (site.protocol !== "https:") return socket;
  const host = hostnameOf(site);
  const names = isIP(host) ? { host } : { host, servername: host };
  const secure = connectTls({ socket, ...names, secureContext: trust(), rejectUnauthorized: true });
  return ready(secure, "secureConnect").catch((cause: unknown) => {
    const help = "if its certificate is from a private authority, set NODE_EXTRA_CA_CERTS outside the sandbox";
    throw new SluicegateError("server/unverified", "Sluicegate could not verify the host, and sent nothing", help, {
      cause,
    });
  });
};

export const connectTo = async (
  site: URL,
  addresses: readonly string[],
  dial: Dial,
  trust: () => SecureContext,
): Promise<Socket> => secured(await firstToAnswer(addresses, portOf(site), dial), site, trust);

/** For a plain site this is a connection to the user's proxy itself, which is then sent whole URLs. */
export const connectThrough = async (
  proxy: URL,
  site: URL,
  dial: Dial,
  trust: () => SecureContext,
): Promise<Socket> => {
  const socket = await connectTo(proxy, [hostnameOf(proxy)], dial, trust);
  if (site.protocol !== "https:") return socket;
  const path = `${site.hostname}:${portOf(site)}`;
  const headers = { host: path, ...loginFor(proxy) };
  const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
  const asked = request({ createConnection: () => socket, method: "CONNECT", path, headers }).end();
  const [reply] = await once(asked, "connect", { signal }).catch(() => []);
  if (reply?.statusCode === 200) return secured(socket, site, trust);
  asked.on("error", () => undefined);
  socket.destroy();
  throw new SluicegateError("server/unreachable", "your own proxy did not connect to the host", "check HTTPS_PROXY");
};
