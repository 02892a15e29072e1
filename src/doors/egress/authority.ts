import { generateKeyPairSync } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import { authorityCertificate, hostCertificate, type KeyPair } from "./certificate.ts";

const TRUST_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "GIT_SSL_CAINFO",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "PIP_CERT",
  "AWS_CA_BUNDLE",
  "CARGO_HTTP_CAINFO",
  "DENO_CERT",
  "npm_config_cafile",
  "HTTPLIB2_CA_CERTS",
  "NIX_SSL_CERT_FILE",
];

/** A certificate authority for one run. Its key is only ever in memory. */
export interface Authority {
  readonly file: string;
  readonly environment: Readonly<Record<string, string>>;
  contextFor(hostname: string): SecureContext;
  dispose(): Promise<void>;
}

const newKeys = (): KeyPair => generateKeyPairSync("ec", { namedCurve: "P-256" });

export const createAuthority = async (): Promise<Authority> => {
  const [own, hosts] = [newKeys(), newKeys()];
  const key = hosts.privateKey.export({ type: "pkcs8", format: "pem" });
  const issue = (host: string): SecureContext => createSecureContext({ cert: hostCertificate(own, hosts, host), key });
  const contexts = new LRUCache<string, SecureContext>({ max: 256, memoMethod: issue });
  const folder = await mkdtemp(join(tmpdir(), "sluicegate-"));
  const file = join(folder, "ca.pem");
  await writeFile(file, authorityCertificate(own));
  return {
    file,
    environment: Object.fromEntries(TRUST_VARIABLES.map((name) => [name, file])),
    contextFor: (hostname): SecureContext => contexts.memo(hostname),
    dispose: (): Promise<void> => rm(folder, { recursive: true, force: true }),
  };
};
