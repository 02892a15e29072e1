import { randomBytes, randomUUID } from "node:crypto";
import { closeSync, existsSync, linkSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { hasCode, messageOf, SluicegateError } from "../errors.ts";
import { openSqlite } from "./sqlite.ts";
import type { Store } from "./store.ts";
import { transact } from "./transaction.ts";
import { KEY_BYTES, Vault } from "./vault.ts";

export interface Home {
  readonly store: Store;
  readonly vault: Vault;
}

/** As `home`, keeps the state in memory, for tests and dry runs. */
export const IN_MEMORY = ":memory:";

// MCP clients start servers without XDG_STATE_HOME. Following it would send the gateway and `approve` to different folders.
const defaultFolder = (): string =>
  process.platform === "linux"
    ? join(homedir(), ".local", "state", "sluicegate")
    : envPaths("sluicegate", { suffix: "" }).data;

export const homeFolder = (): string => resolve(process.env.SLUICEGATE_HOME || defaultFolder());

export const databaseIn = (folder: string): string => join(folder, "sluicegate.db");

const keyIn = (folder: string): Buffer => {
  const file = join(folder, "key");
  if (!existsSync(file)) {
    // A link appears whole or not at all, so processes that start together agree on one key.
    const draft = `${file}.${randomUUID()}`;
    writeFileSync(draft, randomBytes(KEY_BYTES), { mode: 0o600, flush: true });
    try {
      linkSync(draft, file);
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(file);
};

const prepare = (folder: string): Vault => {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Closing a descriptor drops this process's SQLite locks on the file, so one that exists is never opened here.
    if (!existsSync(databaseIn(folder))) closeSync(openSync(databaseIn(folder), "a", 0o600));
    return new Vault(keyIn(folder));
  } catch (cause) {
    const help = "set SLUICEGATE_HOME to a folder that you can write to and the agent cannot";
    throw new SluicegateError("store", `cannot use the state folder ${folder}: ${messageOf(cause)}`, help, { cause });
  }
};

export const openHome = async (folder: string = homeFolder()): Promise<Home> => {
  if (folder === IN_MEMORY) return { store: await openSqlite(IN_MEMORY), vault: new Vault(randomBytes(KEY_BYTES)) };
  const vault = prepare(folder);
  const store = await openSqlite(databaseIn(folder));
  // Under another key every conversation would look new, and so would lose its labels.
  const fingerprint = vault.digest("fingerprint");
  const recorded = await transact(store, async (transaction) => {
    const found = await transaction.get<string>("home", "key");
    if (found === undefined) transaction.set("home", "key", fingerprint);
    return found ?? fingerprint;
  });
  if (recorded === fingerprint) return { store, vault };
  await store.close();
  const help = "restore the key that was beside the database, or move the folder away to start a new record";
  throw new SluicegateError("store", `the key in ${folder} does not belong to its database`, help);
};
