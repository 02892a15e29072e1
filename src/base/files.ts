import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { type ErrorCode, hasCode, messageOf, SluicegateError } from "./errors.ts";

export const MAX_YAML_BYTES = 2_000_000;

const CHUNK_BYTES = 65_536;

/** Undefined if there are more. A pipe or a device has no size, so the bytes are also counted as they come. */
const readAtMost = (file: string, maxBytes: number): Buffer | undefined => {
  const descriptor = openSync(file, "r");
  try {
    const { size } = fstatSync(descriptor);
    const chunks: Buffer[] = [];
    for (let total = 0; Math.max(size, total) <= maxBytes; ) {
      const chunk = Buffer.allocUnsafe(Math.max(size - total, CHUNK_BYTES));
      const length = readSync(descriptor, chunk);
      if (length === 0) return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      // A short read must not keep its whole buffer alive.
      chunks.push(length < CHUNK_BYTES ? Buffer.from(chunk.subarray(0, length)) : chunk.subarray(0, length));
      total += length;
    }
    return undefined;
  } finally {
    closeSync(descriptor);
  }
};

/** Reads a UTF-8 file, with or without a byte order mark. */
export const readText = (file: string, code: ErrorCode, maxBytes: number): string => {
  try {
    const bytes = readAtMost(file, maxBytes);
    if (bytes === undefined) {
      throw new SluicegateError(
        `${code}/too-large`,
        `${file} is larger than ${maxBytes / 1e6} MB`,
        "check that it is the right file",
      );
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    if (cause instanceof SluicegateError) throw cause;
    if (hasCode(cause, "ERR_ENCODING_INVALID_ENCODED_DATA")) {
      throw new SluicegateError(`${code}/not-utf8`, `${file} is not UTF-8 text`, "save it as UTF-8", { cause });
    }
    const missing = hasCode(cause, "ENOENT");
    const why = missing ? "there is no such file" : messageOf(cause);
    throw new SluicegateError(
      `${code}/${missing ? "missing-file" : "unreadable-file"}`,
      `cannot read ${file}: ${why}`,
      "check the path",
      { cause },
    );
  }
};

/** A reader sees the old file or the new one, never half of it. */
export const writeAtomically = (file: string, text: string): void => {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    // A device or a pipe, such as /dev/stdout, is written to and never replaced.
    if (existsSync(file) && !statSync(file).isFile()) writeFileSync(file, text);
    else {
      writeFileSync(draft, text);
      renameSync(draft, file);
    }
  } catch (cause) {
    if (existsSync(draft)) rmSync(draft);
    const why = hasCode(cause, "ENOENT") ? "there is no such folder" : messageOf(cause).replace(draft, file);
    throw new SluicegateError(
      "input/cannot-write",
      `cannot write ${file}: ${why}`,
      "check the path, and that its disk has room",
      {
        cause,
      },
    );
  }
};
