export interface Finding {
  readonly severity: "low" | "medium" | "high";
  /** An advisory rates it above high. */
  readonly isCritical?: true | undefined;
  /** The file. A member of an archive follows it after "!". */
  readonly path: string;
  readonly line?: number | undefined;
  /** Where in the file, if a line does not say: a tool's name, a key, an offset. */
  readonly place?: string | undefined;
  readonly rule: string;
  readonly message: string;
  /** Short, and with no secret in it. It is made safe when it is printed. */
  readonly evidence: string;
  /** With its year, such as `ASI04:2026`. */
  readonly owasp: string;
  readonly fix: string;
}

/** One thing that an agent loads. */
export interface Item {
  readonly kind: "server" | "skill" | "model" | "template" | "package" | "unknown";
  readonly name: string;
  readonly path: string;
  readonly version?: string | undefined;
  readonly findings: readonly Finding[];
  /** Why some of it could not be read. Such an item is never clean. */
  readonly notScanned?: string | undefined;
}
