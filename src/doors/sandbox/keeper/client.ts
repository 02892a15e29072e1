import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { packageFile } from "../../../base/package.ts";
import { framesIn, nextMessage, sendMessage } from "../process/protocol.ts";
import { folderOf, type KeeperName, socketIn } from "./address.ts";
import type { Answer, Answers, Request } from "./requests.ts";

const dial = async (name: KeeperName): Promise<Socket> => {
  const socket = connect(socketIn(folderOf(name)));
  await once(socket, "connect");
  return socket;
};

/** Undefined if none runs. */
export const findKeeper = (name: KeeperName): Promise<Socket | undefined> =>
  dial(name).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ECONNREFUSED") return undefined;
    throw error;
  });

/** Starts the keeper if none runs. */
export const reachKeeper = async (name: KeeperName, env = process.env): Promise<Socket> => {
  const running = await findKeeper(name);
  if (running) return running;
  const main = packageFile("dist/doors/sandbox/keeper/main.js");
  const keeper = spawn(process.execPath, [main, name.policy, name.conversation], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  await Promise.race([once(keeper.stdout, "data"), once(keeper, "exit")]);
  keeper.stdout.destroy();
  keeper.unref();
  return dial(name);
};

export type Question = Exclude<Request, { type: "join" }>;

/** Throws the keeper's own words if it cannot do what is asked. */
export const askKeeper = async <Q extends Question>(socket: Socket, question: Q): Promise<Answers[Q["type"]]> => {
  await sendMessage(socket, question);
  const answer = await nextMessage<Answer<Answers[Q["type"]]>>(framesIn(socket));
  socket.destroy();
  if (answer !== undefined && "value" in answer) return answer.value;
  throw Object.assign(new Error(answer?.problem ?? "the sandbox's keeper has stopped"), { code: answer?.code });
};
