// biome-ignore format: a word a line would hide how few there are.
export type ErrorCode =
  | "policy" | "grants" | "lock" | "store" | "approval" | "token" | "message" | "input" | "server" | "dependency"
  | "withheld" | "tripped" | "refused";

/** What went wrong, where `code` says with what. docs/errors.md explains each. Programs rely on them: never rename one. */
// biome-ignore format: as above.
export type ErrorSubcode =
  | "bad-address" | "bad-answer" | "bad-credential" | "bad-key" | "bad-option" | "bad-time"
  | "busy" | "call" | "cannot-edit" | "cannot-listen" | "cannot-load" | "cannot-start"
  | "cannot-write" | "closed" | "damaged" | "duplicate" | "file-changed" | "file-exists"
  | "flagged" | "frozen" | "invalid" | "login-failed" | "missing-credential" | "missing-file"
  | "missing-package" | "needs-person" | "no-model" | "no-name" | "no-sandbox" | "not-found"
  | "not-pinned" | "not-signed-in" | "not-utf8" | "not-waiting" | "other-caller" | "rejected"
  | "request" | "run-failed" | "syntax" | "too-large" | "too-new" | "uncheckable-tool"
  | "unknown-argument" | "unknown-handle" | "unreachable" | "unreadable-file" | "unsafe-setup" | "unusable"
  | "unverified" | "wrong-format" | "wrong-state";

/** An error with stable codes and a line of help. Its text holds no data from a conversation. */
export class SluicegateError extends Error {
  override readonly name: string = "SluicegateError";
  readonly code: ErrorCode;
  readonly subcode: ErrorSubcode;
  readonly help: string | undefined;

  constructor(codes: `${ErrorCode}/${ErrorSubcode}`, problem: string, help?: string, options?: ErrorOptions) {
    super(help === undefined ? problem : `${problem}\n  help: ${help}`, options);
    [this.code, this.subcode] = codes.split("/") as [ErrorCode, ErrorSubcode];
    this.help = help;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const hasCode = (error: unknown, code: string): boolean =>
  error instanceof Error && "code" in error && error.code === code;
