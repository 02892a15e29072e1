import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { verifyLog } from "../../src/guard/store/chain.ts";
import { openSqlite } from "../../src/guard/store/sqlite.ts";
import { Vault } from "../../src/guard/store/vault.ts";
import { cleanEnv, folder, repo } from "../support/files.ts";

const WRITERS = ["a", "b", "c", "d"];
const COMMITS = 500;

test("processes that write and checkpoint together lose no commit", async () => {
  const file = join(folder(), "db");
  const store = await openSqlite(file, new Vault(Buffer.alloc(32)));
  onTestFinished(() => store.close());
  await store.commit({ writes: [], entries: [], adoptLog: true });
  const script = repo("test/integration/stress/checkpointing.js");
  await Promise.all(
    WRITERS.map((name) => promisify(execFile)(process.execPath, [script, file, name, COMMITS], { env: cleanEnv() })),
  );
  let rows = 0;
  for await (const _row of store.scan()) rows++;
  expect(rows).toBe(WRITERS.length * COMMITS);
  expect(await verifyLog(store)).toMatchObject({ ok: true, entries: rows });
});
