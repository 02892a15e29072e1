import { execFileSync } from "node:child_process";
import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished, vi } from "vitest";
import { unpack } from "../../src/guard/records/entries.ts";
import { conversationScope } from "../../src/guard/state/conversation-rows.ts";
import { StoredConversation } from "../../src/guard/state/stored-conversation.ts";
import { databaseIn, openHome } from "../../src/guard/store/home.ts";
import { stateBytes } from "./files.ts";
import { postgresProgram } from "./postgres.ts";

// These work on whichever store the run has chosen, so that both stores pass the same tests.

export const onPostgres = Boolean(process.env.SLUICEGATE_STORE);

export const sql = (text: string): void => {
  if (onPostgres) {
    const script = `SET search_path = sluicegate; ${text}`;
    execFileSync(
      postgresProgram("psql"),
      ["-qX", "-v", "ON_ERROR_STOP=1", "-c", script, process.env.SLUICEGATE_STORE],
      { stdio: "pipe" },
    );
    return;
  }
  const db = new DatabaseSync(databaseIn(process.env.SLUICEGATE_HOME), { timeout: 10_000 });
  db.exec(text);
  db.close();
};

export const testHome = async () => {
  const home = await openHome();
  onTestFinished(() => home.close());
  return home;
};

export const logEntries = async () => {
  const found = [];
  for await (const entry of (await testHome()).store.entries()) found.push(unpack(entry));
  return found;
};

/** SQLite's files byte for byte, or a dump of the database. */
export const storeBytes = (): string =>
  onPostgres
    ? execFileSync(postgresProgram("pg_dump"), [process.env.SLUICEGATE_STORE], { encoding: "utf8" })
    : stateBytes();

export const moveClock = (ms: number): void => {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => void vi.useRealTimers());
};

/** Works on a conversation's rows directly, as no door can. */
export const withRows = ({ home }, { id }, work) =>
  new StoredConversation(home, { name: id, conversation: conversationScope(home.vault, id), project: "" }, []).transact(
    work,
  );
