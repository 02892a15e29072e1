import type { SecureContext } from "node:tls";

const VALID_DAYS = 30;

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
  const { createMitmCA, disposeMitmCA, generateCa } = await import(
    "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js"
  );
  const { secureContextFor } = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js");
  // Left to make its own key, the runtime would write it beside the certificate.
  const { certPem, keyPem } = generateCa({ cn: "Sluicegate egress proxy", validityDays: VALID_DAYS });
  const ca = createMitmCA({ caCertPem: certPem, caKeyPem: keyPem });
  return {
    file: ca.trustBundlePath,
    environment: Object.fromEntries(TRUST_VARIABLES.map((name) => [name, ca.trustBundlePath])),
    contextFor: (hostname): SecureContext => secureContextFor(ca, hostname),
    dispose: (): Promise<void> => disposeMitmCA(ca),
  };
};
