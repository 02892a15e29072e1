import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { stateFolder } from "../../base/state-folder.ts";
import type { Targets } from "./process/escapes.ts";
import { cannotStart } from "./process/runtime.ts";
import type { Sandbox } from "./process/sandbox.ts";

/** Has a new sandbox try the ways out on this machine. Throws unless all fail. `folder` is hidden from it. */
export const probe = async (sandbox: Sandbox, policyFile: string, folder: string): Promise<void> => {
  const [hiddenFile, socket] = [join(stateFolder(), `probe-${process.pid}`), join(folder, `probe-${process.pid}`)];
  const [local, network] = [createServer().listen(socket), createServer().listen(0, "127.0.0.1")];
  try {
    writeFileSync(hiddenFile, "");
    await Promise.all([once(local, "listening"), once(network, "listening")]);
    const { port } = network.address() as AddressInfo;
    const worked = await sandbox.ask<string[]>("/probe", {
      hiddenFile,
      protectedFile: policyFile,
      socket,
      port,
    } satisfies Targets);
    if (worked === undefined) throw cannotStart("it did not answer its own test");
    if (worked.length > 0) throw cannotStart(`in its own test, a command could ${worked.join(", and ")}`);
  } finally {
    for (const server of [local, network]) server.close();
    rmSync(hiddenFile, { force: true });
  }
};
