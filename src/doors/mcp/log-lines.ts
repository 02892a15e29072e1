import type { Readable } from "node:stream";
import { printable } from "../../base/printable.ts";
import { credentialMaskerFor } from "../../guard/secrets/credentials.ts";

const LONGEST_SHOWN = 2000;
/** Far more than is shown, so that a secret which is cut here is out of sight. */
const LONGEST_HELD = 64_000;
const SHORTEST_SECRET = 8;

/** Hands on a command's standard error in whole lines, as a secret may be split between two writes. */
export const readLog = (stream: Readable, secrets: readonly string[], onLine: (line: string) => void): void => {
  const mask = credentialMaskerFor(
    secrets.flatMap((secret) => [secret, ...secret.split(/\r?\n/).filter(({ length }) => length >= SHORTEST_SECRET)]),
  );
  let held = "";
  const flush = (): void => {
    if (held.trim() !== "") onLine(printable(mask(held).trimEnd(), LONGEST_SHOWN));
    held = "";
  };
  stream.setEncoding("utf8").on("close", flush).on("end", flush);
  stream.on("data", (text: string) => {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) flush();
      held += piece.slice(0, LONGEST_HELD - held.length);
    }
  });
};
