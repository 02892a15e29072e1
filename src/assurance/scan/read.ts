import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import type { Item } from "./item.ts";

export const MAX_TEXT_BYTES = 8e6;
const HEAD_BYTES = 4096;

export type Content =
  | { readonly is: "text"; readonly text: string }
  | { readonly is: "media" | "binary" | "too large"; readonly head: string };

/** Images, PDFs, fonts and sound, by their first bytes as Latin-1. */
const MEDIA =
  /^(?:\x89PNG|\xff\xd8\xff|GIF8[79]a|%PDF-|RIFF|wOF[F2]|OTTO|ttcf|ID3|OggS|fLaC|II\*\0|MM\0\*|\0\cA\0\0|\0\0\cA\0|.{4}ftyp|\0\0\0\cABud1)/s;

/** A script can start with those bytes too, so the name has to agree. */
const MEDIA_NAME =
  /\.(?:a?png|jpe?g|jfif|gif|pdf|ai|webp|avif|hei[cf]|tiff?|ico|woff2?|[ot]tf|ttc|wav|avi|mp[34]|m4[av]|mov|og[agv]|opus|flac|DS_Store)$/i;

const headOf = (file: string): string => {
  const handle = openSync(file, "r");
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.toString("latin1", 0, readSync(handle, head));
  } finally {
    closeSync(handle);
  }
};

/** A stray byte does not make text binary: a shell would still run it. */
export const contentOf = (file: string): Content => {
  const stats = statSync(file);
  // Opening a pipe would wait for ever.
  if (!stats.isFile()) throw new Error("it is not a regular file");
  const head = headOf(file);
  const encoding = head.startsWith("\xff\xfe") ? "utf-16le" : head.startsWith("\xfe\xff") ? "utf-16be" : "utf-8";
  const isBinary = encoding === "utf-8" && head.includes("\0");
  if (MEDIA.test(head) && MEDIA_NAME.test(file) && (isBinary || /^(?:\x89|\xff|%PDF)/.test(head)))
    return { is: "media", head };
  if (isBinary) return { is: "binary", head };
  if (stats.size > MAX_TEXT_BYTES) return { is: "too large", head };
  return { is: "text", text: new TextDecoder(encoding).decode(readFileSync(file)) };
};

export const causeOf = (error: unknown): string => {
  const { code } = error as NodeJS.ErrnoException;
  return code !== undefined && /^E[A-Z]+$/.test(code) ? `it cannot be read (${code})` : messageOf(error);
};

export const unread = (path: string, notScanned: string, kind: Item["kind"] = "unknown"): Item => ({
  kind,
  name: path,
  path,
  findings: [],
  notScanned,
});

export const entriesIn = (folder: string): string[] =>
  readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
