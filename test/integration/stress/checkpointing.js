// Commits numbered rows, each with an entry, and empties the journal between them.
import { openSqlite } from "../../../dist/guard/store/sqlite.js";
import { Vault } from "../../../dist/guard/store/vault.js";

const [file, scope, count] = process.argv.slice(2);
const store = await openSqlite(file, new Vault(Buffer.alloc(32)));
for (let index = 0; index < Number(count); index++) {
  const entries = [{ type: "request", conversation: scope, body: {}, detail: {} }];
  await store.commit({ writes: [{ scope, key: String(index), value: "x".repeat(2000) }], entries });
  if (index % 10 > 0) continue;
  await store.purge("routine").catch((error) => {
    if (!error.message.includes("keeps reading")) throw error;
  });
}
await store.close();
