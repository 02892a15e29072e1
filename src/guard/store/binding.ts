import { existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { SIGNED_ROWS, signed } from "./signed-rows.ts";
import type { Row, Store } from "./store.ts";

// A log that an earlier release wrote is unsigned, and is adopted as it stands. Two things keep a forger from having
// that done again: the old fingerprint, which only the key gives, is replaced; and a file beside the key says so.

export interface Place {
  /** The file that says that this store has been signed. */
  readonly marker: string;
  readonly keyHelp: string;
}

/** False if another process got there first. */
const adopt = (store: Store, rows: ReadonlyMap<string, Row>, fingerprint: string): Promise<boolean> => {
  const settings = SIGNED_ROWS.flatMap((key) => {
    const row = rows.get(key);
    return row
      ? [{ ...row, scope: "home", key, value: JSON.stringify(signed(store, key, JSON.parse(row.value))) }]
      : [];
  });
  const own = { scope: "home", key: "key", value: fingerprint, version: rows.get("key")?.version ?? 0 };
  return store.commit({ writes: [own, ...settings], entries: [], adoptLog: true });
};

const leaveMarker = (marker: string): void => {
  try {
    writeFileSync(marker, "", { mode: 0o600 });
  } catch {
    // A replica's folder may be read-only. The fingerprint still stops a forger who has no copy from before the upgrade.
  }
};

/** Requires that the store is this key's: under another, every conversation would look new and lose its labels. */
export const bindToKey = async (store: Store, place?: Place): Promise<void> => {
  const fingerprint = JSON.stringify(store.vault.sign("fingerprint"));
  const earlier = JSON.stringify(store.vault.digest("fingerprint"));
  // These are read before the rows, so that another process which is starting too cannot put them ahead.
  const wasSigned = place !== undefined && existsSync(place.marker);
  const isEmpty = !wasSigned && (await store.lastSeq()) === 0;
  const rows = await store.read("home", ["key", ...SIGNED_ROWS]);
  const found = rows.get("key")?.value;
  if (found !== fingerprint) {
    if (found !== undefined && found !== earlier)
      throw new SluicegateError(
        "store/bad-key",
        `the key in ${dirname(place?.marker ?? "")} does not belong to its database`,
        place?.keyHelp,
      );
    if (wasSigned)
      throw new SluicegateError(
        "store/damaged",
        "the store's log was signed, and is now empty or unsigned: it was replaced, or someone has tampered with it",
        `if you replaced it yourself, or restored a backup from an earlier release, delete ${place.marker}`,
      );
    if (found === undefined && !(isEmpty && rows.size === 0))
      throw new SluicegateError(
        "store/damaged",
        "the store no longer says which key it has",
        "restore it from a backup",
      );
    if (!(await adopt(store, rows, fingerprint))) return bindToKey(store, place);
  }
  if (place && !wasSigned) leaveMarker(place.marker);
};
