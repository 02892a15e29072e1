import { DEFAULT_STORE } from "../../kernel/contract.ts";
import { join, type Label, type Origin, PUBLIC, uncalledFor } from "../../kernel/label.ts";
import { carried } from "./carried-label.ts";
import { type ConversationRows, summaryOf } from "./conversation-rows.ts";
import { KEY } from "./row-names.ts";

// A "store" here is the policy's word: a place that tools write to and read from, such as notes or files.

/** Who wrote to a store (a digest of the caller, or "several"), and when its label last changed. */
export interface Writer {
  readonly who: string;
  readonly changed: number;
}

/** The label of all that was written to a store, blamed on the call that reads it now. */
export const labelOfStore = async (rows: ConversationRows, store: string, reader: Origin): Promise<Label> => {
  const { transaction, address } = rows;
  const label = await transaction.get<Label>(address.project, KEY.storedLabel + store);
  if (label === undefined) return PUBLIC;
  const origin = { name: `${reader.name} (store "${store}")`, step: reader.step };
  const read = { ...carried(label, origin), privateSince: label.readers === "everyone" ? null : origin };
  if (store === DEFAULT_STORE) return read;
  // What is private to one caller is not another's to release.
  const writer = await transaction.get<Writer>(address.project, KEY.writer + store);
  return (writer?.who ?? address.project) === rows.own ? read : uncalledFor(read);
};

const noteWriter = async (rows: ConversationRows, store: string, written: boolean, changed: boolean): Promise<void> => {
  const { transaction, address, own } = rows;
  const writer = await transaction.get<Writer>(address.project, KEY.writer + store);
  const earlier = writer?.who ?? (written ? address.project : own);
  const who = earlier === own ? earlier : "several";
  if (changed || who !== earlier)
    transaction.set(address.project, KEY.writer + store, { who, changed: Date.now() } satisfies Writer);
};

export const addToStore = async (rows: ConversationRows, store: string, label: Label, by: Origin): Promise<void> => {
  const { transaction, address } = rows;
  const before = await transaction.get<Label>(address.project, KEY.storedLabel + store);
  // Every tool shares the default store, so one conversation's authors and stray reads would hold back all later work.
  const kept =
    store === DEFAULT_STORE && !label.secret
      ? { ...label, authors: [], releasable: PUBLIC.releasable, heldSince: null }
      : label;
  const after = join(before ?? PUBLIC, kept);
  const changed = JSON.stringify(after) !== JSON.stringify(before);
  if (changed || store !== DEFAULT_STORE) await noteWriter(rows, store, before !== undefined, changed);
  if (!changed) return;
  transaction.set(address.project, KEY.storedLabel + store, after);
  rows.record("label", { step: by.step, tool: by.name, store, ...summaryOf(after) });
};
