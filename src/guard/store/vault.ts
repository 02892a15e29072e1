import { createCipheriv, createDecipheriv, createHmac, hash, hkdfSync, randomBytes } from "node:crypto";

export const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Keeps users' values out of the database: as a keyed digest where they are only compared, else encrypted. */
export class Vault {
  readonly #digestKey: string;
  readonly #sealKey: Buffer;
  readonly #signKey: Buffer;

  constructor(key: Buffer) {
    const derive = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", key, "", purpose, KEY_BYTES));
    this.#digestKey = derive("digest").toString("hex");
    this.#sealKey = derive("seal");
    this.#signKey = derive("sign");
  }

  /** Cut to 132 bits, which also rules out extending it. JSON keeps apart strings that UTF-8 would merge. */
  digest(text: string): string {
    return hash("sha256", this.#digestKey + JSON.stringify(text), "base64url").slice(0, 22);
  }

  /** Shows that a holder of the key wrote these values. The first says what they are for. */
  sign(...values: readonly unknown[]): string {
    return createHmac("sha256", this.#signKey).update(JSON.stringify(values)).digest("hex");
  }

  seal(value: unknown): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#sealKey, nonce);
    const sealed = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("base64");
  }

  open<T>(text: string): T {
    const bytes = Buffer.from(text, "base64");
    const decipher = createDecipheriv("aes-256-gcm", this.#sealKey, bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return JSON.parse(
      Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString(),
    );
  }
}
