// Writes schema/token-vectors.json: npx tsx test/tokens/make-vectors.ts
// It follows docs/tokens.md and shares no code with the product, so the vectors also test that page.
import { createPrivateKey, createPublicKey, hash, sign } from "node:crypto";
import { writeFileSync } from "node:fs";
import canonicalize from "canonicalize";

const base64 = (data) => Buffer.from(data).toString("base64url");
const sha = (text) => hash("sha256", text, "base64url");
const pair = (name) => {
  const der = Buffer.concat([Buffer.from("302e020100300506032b657004220420", "hex"), hash("sha256", name, "buffer")]);
  const key = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
  const { kty, crv, x } = createPublicKey(key).export({ format: "jwk" });
  return { key, secret: sha(name), jwk: { kty, crv, x, kid: sha(canonicalize({ kty, crv, x })) } };
};
const [issuer, stranger, first, second] = ["issuer", "stranger", "first", "second"].map(pair);
const idOf = (link) => `t${sha(link.split(".").slice(0, 2).join("."))}`;
const jws = (signer, header, payload) => {
  const signed = `${base64(canonicalize({ alg: "EdDSA", typ: "sluicegate-token", ...header }))}.${base64(payload)}`;
  return `${signed}.${base64(sign(null, Buffer.from(signed), signer.key))}`;
};

const NOW = "2030-01-01T00:00:00Z";
const LATER = "2030-01-03T00:00:00Z";
const grants = [
  { tool: "read", args: { path: "/sluicegate-vectors/*" } },
  { tool: "fetch", args: { url: "https://docs.example.com/public/*" } },
  { tool: "mail", args: { to: "ada@example.org", bcc: null }, uses: 1 },
];
const FILE = "/sluicegate-vectors/a.txt";
const claims = { subject: "sam", grants, expires: "2030-01-02T00:00:00.000Z", next: first.jwk.x };
const rootLink = (more = {}, header = {}, signer = issuer) =>
  jws(signer, { kid: issuer.jwk.kid, ...header }, canonicalize({ ...claims, ...more }));
const root = rootLink();
const nextLink = (more = {}, signer = first) => {
  const narrower = { subject: "worker", grants: [{ tool: "read", args: { path: FILE } }], next: second.jwk.x };
  return jws(signer, {}, canonicalize({ ...claims, ...narrower, parent: idOf(root), ...more }));
};
const issued = (link = root) => `sgt1~${link}~${first.secret}`;
const narrowed = (link = nextLink(), above = root) => `sgt1~${above}~${link}~${second.secret}`;
const read = (path = FILE) => ({ tool: "read", args: { path } });
const inFolder = (path) => read(`/sluicegate-vectors/${path}`);
const fetch = (url) => ({ tool: "fetch", args: { url } });
const mail = (args) => ({ tool: "mail", args: { to: "ada@example.org", ...args } });
const write = { tool: "write", args: { path: FILE } };
const widened = root.replace(/\.[^.]+/, `.${base64(canonicalize({ ...claims, grants: [{ tool: "write" }] }))}`);
const twice = jws(issuer, { kid: issuer.jwk.kid }, canonicalize(claims).replace("{", '{"subject":"root",'));
const OUTSIDE = ["token-argument"];

const vectors = [
  ["a file in the folder", issued(), read(), []],
  ["a name with an encoded space", issued(), inFolder("a%20b.txt"), []],
  ["a page under the path", issued(), fetch("https://docs.example.com/public/a"), []],
  ["an address in capitals", issued(), mail({ to: "Ada@Example.org" }), []],
  ["the one file of a narrowing", narrowed(), read(), []],
  ["a parent whose narrowing is revoked", issued(), read(), [], { revoked: [idOf(nextLink())] }],
  ["a read token used to write after expiry", narrowed(), write, ["token-expired", "token-tool"], { now: LATER }],
  ["at the moment of expiry", issued(), read(), ["token-expired"], { now: claims.expires }],
  [
    "an expired grant",
    issued(rootLink({ grants: [{ tool: "read", expires: "2029-01-01" }] })),
    read(),
    ["token-expired"],
  ],
  ["no grants", issued(rootLink({ grants: [] })), read(), ["token-tool"]],
  ["a spent grant", issued(), mail(), ["token-spent"], { spent: { [`${idOf(root)}/2`]: 1 } }],
  ["a narrowing of a revoked token", narrowed(), read(), ["token-revoked"], { revoked: [idOf(root)] }],
  ["a file that only the parent covers", narrowed(), inFolder("b.txt"), OUTSIDE],
  ["a narrowing that adds a tool", narrowed(nextLink({ grants: [{ tool: "write" }] })), write, ["token-tool"]],
  ["a narrowing that drops a pin", narrowed(nextLink({ grants: [{ tool: "read" }] })), read("/other"), OUTSIDE],
  [
    "a narrowing that lasts longer",
    narrowed(nextLink({ expires: "2040-01-01T00:00:00.000Z" })),
    read(),
    ["token-expired"],
    { now: LATER },
  ],
  ["a narrowing that names a conversation", narrowed(nextLink({ conversation: "clean" })), read(), ["malformed"]],
  ["a narrowing taken off", `sgt1~${root}~${second.secret}`, read(), ["not-the-holder"]],
  ["a narrowing signed again by its holder", narrowed(nextLink({ grants }, second)), read(), ["bad-signature"]],
  ["a narrowing moved to another parent", narrowed(nextLink(), rootLink({ subject: "ada" })), read(), ["malformed"]],
  ["a narrowing with no parent", `sgt1~${nextLink()}~${second.secret}`, read(), ["malformed"]],
  ["no secret", `sgt1~${root}`, read(), ["malformed"]],
  ["no links", `sgt1~${first.secret}`, read(), ["malformed"]],
  ["altered grants", issued(widened), write, ["bad-signature"]],
  ["a stranger's key", issued(rootLink({}, { kid: stranger.jwk.kid }, stranger)), read(), ["unknown-key"]],
  ["a stranger under the issuer's key id", issued(rootLink({}, {}, stranger)), read(), ["bad-signature"]],
  ["a key in the header", issued(rootLink({}, { jwk: stranger.jwk }, stranger)), read(), ["malformed"]],
  ["the algorithm none", issued(rootLink({}, { alg: "none" }).replace(/[^.]+$/, "")), read(), ["malformed"]],
  ["a message's type", issued(rootLink({}, { typ: "sluicegate-message" })), read(), ["malformed"]],
  ["an unknown claim", issued(rootLink({ admin: true })), read(), ["malformed"]],
  ["a claim given twice", issued(twice), read(), ["malformed"]],
  ["padding", issued(`${root}==`), read(), ["malformed"]],
  ["dot dot", issued(), inFolder("../other"), OUTSIDE],
  ["dot dot with backslashes", issued(), inFolder("a\\..\\..\\other"), OUTSIDE],
  ["dot dot, encoded", issued(), inFolder("%2e%2e%2fother"), OUTSIDE],
  ["dot dot, encoded twice", issued(), inFolder("%252e%252e/other"), OUTSIDE],
  ["dot dot between encoded slashes", issued(), inFolder("a%2f..%2f..%2fother"), OUTSIDE],
  ["an encoded NUL", issued(), inFolder("a%00.txt"), OUTSIDE],
  ["a folder with the same beginning", issued(), read("/sluicegate-vectors-2/a.txt"), OUTSIDE],
  ["a pinned argument left out", issued(), { tool: "read", args: {} }, OUTSIDE],
  ["an empty list", issued(), read([]), OUTSIDE],
  ["a record in place of text", issued(), read({ [FILE]: FILE }), OUTSIDE],
  ["a second recipient", issued(), mail({ to: ["ada@example.org", "eve@evil.test"] }), OUTSIDE],
  ["an argument pinned to null", issued(), mail({ bcc: "eve@evil.test" }), OUTSIDE],
  ["a look-alike host", issued(), fetch("https://docs.example.com.evil.test/public/a"), OUTSIDE],
  ["dot dot in a URL", issued(), fetch("https://docs.example.com/public/..;/private"), OUTSIDE],
].map(([name, token, call, reasons, more]) => ({ name, token, call, now: NOW, ...more, reasons }));

const file = new URL("../../schema/token-vectors.json", import.meta.url);
writeFileSync(file, `${JSON.stringify({ keys: [issuer.jwk], vectors }, null, 2)}\n`);
