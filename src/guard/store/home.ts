import { randomBytes, randomUUID } from "node:crypto";
import { closeSync, existsSync, linkSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode, messageOf, SluicegateError } from "../../base/errors.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { bindToKey, type Place } from "./binding.ts";
import { openSqlite } from "./sqlite.ts";
import type { Store } from "./store.ts";
import { KEY_BYTES, Vault } from "./vault.ts";

export interface Home {
  readonly store: Store;
  readonly vault: Vault;
  /** Other machines use the store too, so a folder's path names no project in it. */
  readonly shared: boolean;
  close(): Promise<void>;
}

/** As `home`, keeps the state in memory, for tests and dry runs. */
export const IN_MEMORY = ":memory:";

export const databaseIn = (folder: string): string => join(folder, "sluicegate.db");

const keyIn = (folder: string): Buffer => {
  const file = join(folder, "key");
  if (!existsSync(file)) {
    // A link appears whole or not at all, so processes that start together agree on one key.
    const draft = `${file}.${randomUUID()}`;
    try {
      writeFileSync(draft, randomBytes(KEY_BYTES), { mode: 0o600, flush: true });
      linkSync(draft, file);
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  const key = readFileSync(file);
  if (key.length >= KEY_BYTES) return key;
  const help = "restore it from where you keep it, or move the folder away to start a new record";
  throw new SluicegateError("store/bad-key", `the key in ${folder} is cut short`, help);
};

const prepare = (folder: string, embedded: boolean): Vault => {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Closing a descriptor drops this process's SQLite locks on the file, so one that exists is never opened here.
    if (embedded && !existsSync(databaseIn(folder))) closeSync(openSync(databaseIn(folder), "a", 0o600));
    return new Vault(keyIn(folder));
  } catch (cause) {
    if (cause instanceof SluicegateError) throw cause;
    const help = hasCode(cause, "ENOSPC")
      ? "make room on its disk"
      : "set SLUICEGATE_HOME to a folder that you can write to and the agent cannot";
    throw new SluicegateError("store/unusable", `cannot use the state folder ${folder}: ${messageOf(cause)}`, help, {
      cause,
    });
  }
};

export const storeUrl = (): string | undefined => process.env.SLUICEGATE_STORE || undefined;

/** A database is of no use without the key, so where there is one the key shows that the folder is the right one. */
export const hasRecord = (folder: string): boolean =>
  existsSync(storeUrl() === undefined ? databaseIn(folder) : join(folder, "key"));

const parseStoreUrl = (text: string): URL => {
  if (/^postgres(?:ql)?:\/\//.test(text) && URL.canParse(text)) return new URL(text);
  const help = "write it as postgres://user:password@host/database, with any / ? # in the password percent-encoded";
  throw new SluicegateError("store/bad-address", "the store's address is not a PostgreSQL URL", help);
};

const bound = async (store: Store, shared: boolean, place?: Place): Promise<Home> => {
  try {
    await bindToKey(store, place);
  } catch (error) {
    await store.close();
    throw error;
  }
  return { store, vault: store.vault, shared, close: (): Promise<void> => store.close() };
};

/** The SQLite store in a folder, whatever database this process is set to use. Undefined if there is none. */
export const openLocalHome = (folder: string): Promise<Home> | undefined =>
  existsSync(databaseIn(folder)) ? openAt(folder, undefined) : undefined;

/** The key is always in the folder. So is the store, unless `url` gives a database. */
export const openHome = (folder: string = stateFolder(), url = storeUrl()): Promise<Home> => openAt(folder, url);

const openAt = async (folder: string, url: string | undefined): Promise<Home> => {
  if (folder === IN_MEMORY) return bound(await openSqlite(IN_MEMORY, new Vault(randomBytes(KEY_BYTES))), false);
  const database = url === undefined ? undefined : parseStoreUrl(url);
  const vault = prepare(folder, database === undefined);
  if (database === undefined)
    return bound(await openSqlite(databaseIn(folder), vault), false, {
      marker: `${databaseIn(folder)}-signed`,
      keyHelp: "restore the key that was beside the database, or move the folder away to start a new record",
    });
  const store = await (await import("./postgres.ts")).openPostgres(database, vault);
  if (existsSync(databaseIn(folder)) && (await store.read("home", ["key"])).size === 0) {
    await store.close();
    throw new SluicegateError(
      "store/unusable",
      `the database is new, and would not have the labels, uses and revocations in ${databaseIn(folder)}`,
      "to start without them, check what your agents have stored, and use a new state folder",
    );
  }
  return bound(store, true, {
    marker: join(folder, `postgres-${vault.digest(database.host + database.pathname)}-signed`),
    keyHelp: "copy the file `key` from the state folder of the replica that first used the database",
  });
};
