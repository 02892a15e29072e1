import type { IncomingMessage } from "node:http";
import { SluicegateError } from "../../base/errors.ts";
import { credentialMaskerFor, type Mask } from "../../guard/secrets/credentials.ts";

const SHORTEST_SECRET = 8;

export interface Credential {
  readonly headers: Readonly<Record<string, string>>;
  readonly mask: Mask;
}

export interface CredentialSource {
  /** Throws if there is none to be had. */
  current(): Promise<Credential>;
  /** The server has answered 401 to it. */
  rejected?(credential: Credential): Promise<void>;
}

export const credentialOf = (headers: readonly (readonly [name: string, value: string])[]): Credential => {
  if (headers.some(([, value]) => /[^ -~]/.test(value)))
    throw new SluicegateError(
      "input/bad-credential",
      "a credential cannot go in a header",
      "give it as one line of ASCII",
    );
  // A server may echo it without its scheme.
  const secrets = headers.map(([, value]) => value.replace(/^[A-Za-z]+ +/, ""));
  return {
    headers: Object.fromEntries(headers),
    mask: credentialMaskerFor(secrets.filter(({ length }) => length >= SHORTEST_SECRET)),
  };
};

/** Whether the transport sets this header itself. */
export const isOwnHeader = (name: string): boolean =>
  /^(?:mcp-.*|content-.*|host|accept|connection|transfer-encoding|last-event-id)$/i.test(name);

export const mediaTypeOf = ({ headers }: IncomingMessage): string =>
  headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "";
