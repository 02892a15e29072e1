import { randomBytes } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import forge from "node-forge";
import { generateCa } from "../sandbox/process/runtime.ts";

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
];

/** A certificate authority for one run. Its key is only ever in memory. */
export interface Authority {
  readonly file: string;
  readonly environment: Readonly<Record<string, string>>;
  contextFor(hostname: string): SecureContext;
  dispose(): Promise<void>;
}

export const createAuthority = async (): Promise<Authority> => {
  const { pki, md } = forge;
  const ca = generateCa({ cn: "Sluicegate egress proxy", validityDays: 30 });
  const { publicKey, privateKey } = pki.rsa.generateKeyPair(2048);
  const issue = (host: string): SecureContext => {
    const serialNumber = `01${randomBytes(15).toString("hex")}`;
    const cert = Object.assign(pki.createCertificate(), { publicKey, serialNumber, validity: ca.cert.validity });
    cert.setSubject([{ name: "commonName", value: host }]);
    cert.setIssuer(ca.cert.subject.attributes);
    cert.setExtensions([
      { name: "extKeyUsage", serverAuth: true },
      { name: "subjectAltName", altNames: [isIP(host) ? { type: 7, ip: host } : { type: 2, value: host }] },
      { name: "authorityKeyIdentifier", keyIdentifier: ca.cert.generateSubjectKeyIdentifier().getBytes() },
    ]);
    cert.sign(ca.key, md.sha256.create());
    return createSecureContext({ cert: pki.certificateToPem(cert), key: pki.privateKeyToPem(privateKey) });
  };
  const contexts = new LRUCache<string, SecureContext>({ max: 256, memoMethod: issue });
  const folder = await mkdtemp(join(tmpdir(), "sluicegate-"));
  const file = join(folder, "ca.pem");
  await writeFile(file, ca.certPem);
  return {
    file,
    environment: Object.fromEntries(TRUST_VARIABLES.map((name) => [name, file])),
    contextFor: (hostname): SecureContext => contexts.memo(hostname),
    dispose: (): Promise<void> => rm(folder, { recursive: true, force: true }),
  };
};
