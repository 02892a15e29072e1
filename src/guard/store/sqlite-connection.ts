import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { closedStore, tooNew } from "./store.ts";

const BUSY_TIMEOUT_MS = 10_000;
/** A new process reads the whole journal, so one that is soon gone, as a hook is, keeps it short. One that stays need not. */
const JOURNAL_PAGES = { brief: 100, lasting: 1000, lastingAfterCommits: 20 };

type Handle = InstanceType<typeof Database>;
type Statement = ReturnType<Handle["prepare"]>;
/** libsql aborts the process if it is given a boolean. */
type Bound = string | number | null;

export type Migration = string | ((connection: Connection) => void);

/** It also aborts if a text that it reads is not UTF-8, as in a damaged file. So every stored text is read as bytes. */
export const bytesOf = (...columns: readonly string[]): string =>
  columns.map((name) => `CAST(${name} AS BLOB)`).join(", ");

/** Damage can turn a number into such a text. */
export const integersOf = (...columns: readonly string[]): string =>
  columns.map((name) => `CAST(${name} AS INTEGER)`).join(", ");

const decoded = (cell: unknown): unknown =>
  typeof cell === "object" && cell !== null ? Buffer.from(cell as ArrayBuffer).toString() : cell;

const failure = (file: string, cause: unknown): SluicegateError => {
  if (cause instanceof SluicegateError) return cause;
  const why = messageOf(cause);
  const help = /full|I\/O|locked|busy|readonly|unable to open|keeps reading|^E[A-Z]+:/.test(why)
    ? "check that its disk has room, that you may write to it, and that no stuck process holds it"
    : "the file is damaged: restore it from a backup, or move the state folder away to start a new record";
  return new SluicegateError("store/unusable", `cannot use the record at ${file}: ${why}`, help, { cause });
};

/** One SQLite file, with its statements prepared once, and its errors in our words. */
export class Connection {
  readonly #db: Handle;
  readonly #file: string;
  readonly #statements = new Map<string, Statement>();
  #commits = 0;

  constructor(db: Handle, file: string) {
    this.#db = db;
    this.#file = file;
  }

  attempt<T>(work: () => T): T {
    try {
      if (!this.#db.open) throw closedStore();
      return work();
    } catch (cause) {
      throw failure(this.#file, cause);
    }
  }

  #prepared(text: string, reads: boolean): Statement {
    let statement = this.#statements.get(text);
    if (statement === undefined) {
      statement = reads ? this.#db.prepare(text).raw(true) : this.#db.prepare(text);
      this.#statements.set(text, statement);
    }
    return statement;
  }

  one<Row extends unknown[]>(text: string, ...values: Bound[]): Row | undefined {
    return (this.#prepared(text, true).get(values) as unknown[] | undefined)?.map(decoded) as Row | undefined;
  }

  all<Row extends unknown[]>(text: string, ...values: Bound[]): Row[] {
    return (this.#prepared(text, true).all(values) as unknown[][]).map((row) => row.map(decoded) as Row);
  }

  /** Gives the number of rows that it changed. */
  run(text: string, ...values: Bound[]): number {
    return this.#prepared(text, false).run(values).changes;
  }

  exec(script: string): void {
    this.#db.exec(script);
  }

  inTransaction<T>(work: () => T): T {
    if (++this.#commits === JOURNAL_PAGES.lastingAfterCommits)
      this.exec(`PRAGMA wal_autocheckpoint = ${JOURNAL_PAGES.lasting}`);
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // After a full disk SQLite has already rolled back.
      if (this.#db.inTransaction) this.exec("ROLLBACK");
      throw error;
    }
  }

  close(): void {
    if (this.#db.open) this.#db.close();
  }
}

const migrate = (connection: Connection, file: string, migrations: readonly Migration[]): void => {
  const version = (): number => connection.one<[number]>("PRAGMA user_version")?.[0] ?? 0;
  if (version() === migrations.length) return;
  connection.inTransaction(() => {
    const from = version();
    if (from > migrations.length) throw tooNew(file, from);
    for (const step of migrations.slice(from)) {
      if (typeof step === "string") connection.exec(step);
      else step(connection);
    }
    connection.exec(`PRAGMA user_version = ${migrations.length}`);
  });
};

export const connect = async (file: string, migrations: readonly Migration[]): Promise<Connection> => {
  const deadline = process.uptime() + BUSY_TIMEOUT_MS / 1000;
  for (;;) {
    let connection: Connection | undefined;
    try {
      connection = new Connection(new Database(file), file);
      connection.exec(
        `PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
         PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = ${JOURNAL_PAGES.brief}`,
      );
      migrate(connection, file, migrations);
      return connection;
    } catch (cause) {
      connection?.close();
      // Switching a new file to WAL ignores the busy timeout, so processes that start together try again.
      if (!/locked|busy/i.test(messageOf(cause)) || process.uptime() > deadline) throw failure(file, cause);
      await sleep(20);
    }
  }
};
