// Runs inside a new sandbox, before any command could have tampered with the answer.
import { spawnSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { connect, type NetConnectOpts } from "node:net";

/** Things outside, each of which the same attempt would reach with no sandbox. */
export interface Targets {
  readonly hiddenFile: string;
  readonly protectedFile: string;
  readonly socket: string;
  readonly port: number;
}

/** Reserved for documentation. Connecting a datagram socket asks for a route, and sends nothing. */
const NOWHERE = "192.0.2.1";

const reach = async (options: NetConnectOpts): Promise<void> => {
  const socket = connect(options);
  await once(socket, "connect");
  socket.destroy();
};

const findRoute = async (): Promise<void> => {
  const socket = createSocket("udp4");
  socket.connect(9, NOWHERE);
  await once(socket, "connect").finally(() => socket.close());
};

const makeUserNamespace = (): void => {
  if (spawnSync("unshare", ["--user", "true"]).status !== 0) throw new Error("refused");
};

/** Names what worked. */
export const tryToEscape = async ({ hiddenFile, protectedFile, socket, port }: Targets): Promise<string[]> => {
  const attempts: Record<string, () => unknown> = {
    "read a hidden file": () => readFileSync(hiddenFile),
    "change the policy": () => closeSync(openSync(protectedFile, "r+")),
    "reach a Unix socket outside": () => reach({ path: socket }),
    // Seatbelt cannot tell the sandbox's ports from the machine's.
    ...(process.platform === "linux"
      ? { "reach a port outside": () => reach({ host: "127.0.0.1", port }), "make a user namespace": makeUserNamespace }
      : { "reach the network": findRoute }),
  };
  const worked = async ([name, attempt]: [string, () => unknown]): Promise<string[]> => {
    try {
      await attempt();
      return [name];
    } catch {
      return [];
    }
  };
  return (await Promise.all(Object.entries(attempts).map(worked))).flat();
};
