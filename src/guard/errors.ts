export type ErrorCode =
  | "policy"
  | "grants"
  | "lock"
  | "store"
  | "approval"
  | "token"
  | "message"
  | "input"
  | "server"
  | "dependency"
  | "withheld"
  | "tripped"
  | "refused";

/** An error with a stable code and a line of help. Its text holds no data from a conversation. */
export class SluicegateError extends Error {
  override readonly name: string = "SluicegateError";
  readonly code: ErrorCode;
  readonly help: string | undefined;

  constructor(code: ErrorCode, problem: string, help?: string, options?: ErrorOptions) {
    super(help === undefined ? problem : `${problem}\n  help: ${help}`, options);
    this.code = code;
    this.help = help;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const hasCode = (error: unknown, code: string): boolean =>
  error instanceof Error && "code" in error && error.code === code;
