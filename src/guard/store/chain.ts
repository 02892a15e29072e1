import { hash, randomUUID } from "node:crypto";
import type { NewEntry, Store, StoredEntry } from "./store.ts";

export interface Head {
  readonly seq: number;
  readonly hash: string;
}

export const GENESIS: Head = { seq: 0, hash: "0".repeat(64) };

const linkHash = (previous: Head, entry: Omit<StoredEntry, "hash">): string =>
  hash(
    "sha256",
    JSON.stringify([
      previous.hash,
      entry.seq,
      entry.time,
      entry.type,
      entry.conversation,
      entry.body,
      entry.detailHash,
    ]),
  );

/** The salt is erased with the detail, so that the hash which remains cannot be guessed back into an address. */
export const chain = (previous: Head, { type, conversation, body, detail }: NewEntry): StoredEntry => {
  const salted = JSON.stringify({ ...detail, salt: randomUUID() });
  const entry = {
    seq: previous.seq + 1,
    time: new Date().toISOString(),
    type,
    conversation,
    body: JSON.stringify(body),
    detail: salted,
    detailHash: hash("sha256", salted),
  };
  return { ...entry, hash: linkHash(previous, entry) };
};

export interface Verification {
  readonly ok: boolean;
  readonly entries: number;
  readonly erased: number;
  readonly head: string;
  readonly problem?: string;
}

/** `anchor` is a head noted earlier and kept elsewhere. Without one, someone who rewrites the whole log goes unseen. */
export const verifyLog = async (store: Store, anchor?: string): Promise<Verification> => {
  const lastSeq = await store.lastSeq();
  const unexplained = new Set<number>();
  let head = GENESIS;
  let erased = 0;
  let anchored = anchor === undefined || anchor === GENESIS.hash;
  const broken = (problem: string): Verification => ({
    ok: false,
    entries: head.seq,
    erased,
    head: head.hash,
    problem,
  });

  for await (const entry of store.entries()) {
    if (entry.seq !== head.seq + 1) return broken(`entry ${head.seq + 1} is missing`);
    const detailHolds = entry.detail === null || hash("sha256", entry.detail) === entry.detailHash;
    if (!detailHolds || linkHash(head, entry) !== entry.hash) return broken(`entry ${entry.seq} was altered`);
    if (entry.detail === null) unexplained.add(entry.seq);
    if (entry.type === "erasure") {
      for (const seq of (JSON.parse(entry.body) as { entries: number[] }).entries)
        if (unexplained.delete(seq)) erased++;
    }
    anchored ||= entry.hash === anchor;
    head = entry;
  }
  const [blanked] = unexplained;
  if (blanked !== undefined) return broken(`entry ${blanked} lost its details, and no erasure is on record`);
  if (head.seq < lastSeq) return broken(`the entries after ${head.seq} are missing`);
  if (!anchored) return broken("no entry has the given hash, so the log was rewritten or cut short");
  return { ok: true, entries: head.seq, erased, head: head.hash };
};

/** Erases the personal part of entries, on record, and leaves the chain whole. */
export const eraseDetails = async (store: Store, entries: readonly number[]): Promise<void> => {
  await store.commit({
    writes: [],
    erase: entries,
    entries: [{ type: "erasure", conversation: "", body: { entries }, detail: {} }],
  });
};
