import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { appendFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Barred } from "./faults.ts";
import { makeScratch, removeScratch } from "./scratch.ts";

const IN_MEMORY_BYTES = 4 * 2 ** 20;
const MAX_BYTES = 4 * 2 ** 30;

/** A body that has been read to its end, so that what is checked is what is sent. */
export interface Spool {
  /** All of a small body, or the start of a large one. */
  readonly head: Buffer;
  readonly size: number;
  readonly digest: string;
  stream(start?: number): Readable;
  dispose(): Promise<void>;
}

export const spoolOf = (bytes: Buffer): Spool => ({
  head: bytes,
  size: bytes.length,
  digest: createHash("sha256").update(bytes).digest("hex"),
  stream: (start = 0): Readable => Readable.from([bytes.subarray(start)], { objectMode: false }),
  dispose: async (): Promise<void> => undefined,
});

const unpacked = (request: IncomingMessage): Readable => {
  const coding = request.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (coding === "identity") return request;
  if (coding !== "gzip") throw new Barred("malformed");
  const plain = createGunzip();
  return request.on("error", (error) => plain.destroy(error)).pipe(plain);
};

export const spool = async (request: IncomingMessage): Promise<Spool> => {
  const hash = createHash("sha256");
  let [size, written] = [0, 0];
  let pending: Buffer[] = [];
  let head: Buffer | undefined;
  let folder = "";
  const flush = async (): Promise<void> => {
    const bytes = Buffer.concat(pending);
    head ??= bytes;
    folder ||= await makeScratch();
    await appendFile(join(folder, "body"), bytes);
    hash.update(bytes);
    [pending, written] = [[], size];
  };
  try {
    for await (const chunk of unpacked(request).iterator({ destroyOnReturn: false })) {
      pending.push(chunk);
      size += chunk.length;
      if (size > MAX_BYTES) throw new Barred("too-large");
      if (size - written > IN_MEMORY_BYTES) await flush();
    }
    if (head === undefined) return spoolOf(Buffer.concat(pending));
    await flush();
  } catch (error) {
    if (folder) await removeScratch(folder);
    throw error;
  }
  return {
    ...{ head, size, digest: hash.digest("hex") },
    stream: (start = 0): Readable => createReadStream(join(folder, "body"), { start }),
    dispose: (): Promise<void> => removeScratch(folder),
  };
};

/** The body as a JSON object, if it is a whole one. */
export const jsonIn = ({ head, size }: Pick<Spool, "head" | "size">): Record<string, unknown> | undefined => {
  try {
    const value = size === head.length ? JSON.parse(head.toString()) : undefined;
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
};
