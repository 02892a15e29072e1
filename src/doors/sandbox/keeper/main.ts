// The resident process of one conversation. It listens first, and loads the rest while its caller waits.
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { DAY_MS } from "../../../base/durations.ts";
import { removeFolder } from "../files/remove-folder.ts";
import { plainText } from "../files/repository.ts";
import { folderOf, keepersFolder, socketIn } from "./address.ts";
import { findKeeper } from "./client.ts";

const KEPT_MS = 7 * DAY_MS;
const CHECK_EVERY_MS = 2000;

const [policy = "", conversation = ""] = process.argv.slice(2);
const name = { policy, conversation };
const folder = folderOf(name);
const socket = socketIn(folder);
const identity = (): number | undefined => statSync(socket, { throwIfNoEntry: false })?.ino;

/** A conversation's temporary files wait a week for it to be resumed, or until its project has gone. */
const removeLeftovers = (): void => {
  for (const each of readdirSync(keepersFolder()).map((entry) => join(keepersFolder(), entry))) {
    const itsPolicy = plainText(join(each, "policy"));
    const age = Date.now() - (statSync(each, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (!existsSync(socketIn(each)) && (age > KEPT_MS || (itsPolicy !== "" && !existsSync(itsPolicy))))
      removeFolder(each);
  }
};

if (await findKeeper(name)) process.exit();
mkdirSync(folder, { recursive: true, mode: 0o700 });
writeFileSync(join(folder, "policy"), policy);
rmSync(socket, { force: true });
const loading = import("./keeper.ts").then(({ Keeper }) => new Keeper(name, folder, end));
const server = createServer((connection) => void loading.then((keeper) => keeper.serve(connection)));
await once(server.listen(socket), "listening");
const own = identity();
process.stdout.on("error", () => undefined).write("\n");

async function end(): Promise<never> {
  try {
    if (identity() === own) rmSync(socket);
    await (await loading).close();
    removeLeftovers();
  } finally {
    process.exit();
  }
}

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.once(signal, end);
// Another keeper may have started in the same moment, and taken the socket.
const check = setInterval(() => {
  if (identity() === own && existsSync(join(policy, ".."))) return;
  clearInterval(check);
  void end();
}, CHECK_EVERY_MS);
