/** Each step takes the schema one version up. Stores in use have run these, so a step is never edited, only added. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE state (
     scope TEXT NOT NULL,
     key TEXT NOT NULL,
     value TEXT NOT NULL,
     version INTEGER NOT NULL,
     PRIMARY KEY (scope, key)
   ) WITHOUT ROWID;
   CREATE TABLE log (
     seq INTEGER PRIMARY KEY AUTOINCREMENT,
     time TEXT NOT NULL,
     type TEXT NOT NULL,
     conversation TEXT NOT NULL,
     body TEXT NOT NULL,
     detail TEXT,
     detail_hash TEXT NOT NULL,
     hash TEXT NOT NULL
   );`,
];
