import { createHash, type KeyObject, randomBytes, sign } from "node:crypto";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { DAY_MS } from "../../base/durations.ts";

// Node can sign but not write a certificate. This writes the two shapes that the proxy needs (RFC 5280), and reads none.

const VALID_DAYS = 90;

const TAG = { boolean: 1, integer: 2, bits: 3, octets: 4, oid: 6, text: 12, time: 23, sequence: 48, set: 49 } as const;
const FIELD = { version: 0xa0, extensions: 0xa3, keyId: 0x80, dnsName: 0x82, address: 0x87 } as const;
const OID = {
  commonName: "550403",
  ecdsaWithSha256: "2a8648ce3d040302",
  subjectKeyId: "551d0e",
  keyUsage: "551d0f",
  subjectAltName: "551d11",
  basicConstraints: "551d13",
  authorityKeyId: "551d23",
  extendedKeyUsage: "551d25",
  serverAuth: "2b06010505070301",
} as const;

const der = (tag: number, ...parts: Buffer[]): Buffer => {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
};

const hex = (tag: number, digits: string): Buffer => der(tag, Buffer.from(digits, "hex"));
const sequence = (...parts: Buffer[]): Buffer => der(TAG.sequence, ...parts);
const TRUE = hex(TAG.boolean, "ff");
const ALGORITHM = sequence(hex(TAG.oid, OID.ecdsaWithSha256));

const named = (name: string): Buffer =>
  sequence(der(TAG.set, sequence(hex(TAG.oid, OID.commonName), der(TAG.text, Buffer.from(name)))));

const inDays = (days: number): Buffer =>
  der(TAG.time, Buffer.from(new Date(Date.now() + days * DAY_MS).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, "")));

const extension = (oid: string, value: Buffer, isCritical = false): Buffer =>
  sequence(hex(TAG.oid, oid), ...(isCritical ? [TRUE] : []), der(TAG.octets, value));

export interface KeyPair {
  readonly publicKey: KeyObject;
  readonly privateKey: KeyObject;
}

const publicPart = ({ publicKey }: KeyPair): Buffer => publicKey.export({ type: "spki", format: "der" });
const idOf = (keys: KeyPair): Buffer => createHash("sha256").update(publicPart(keys)).digest().subarray(0, 20);
const nameOf = (issuer: KeyPair): string => `Sluicegate egress proxy ${idOf(issuer).toString("hex", 0, 4)}`;

const certificate = (issuer: KeyPair, subject: KeyPair, name: string, extensions: Buffer[]): string => {
  const body = sequence(
    der(FIELD.version, hex(TAG.integer, "02")),
    hex(TAG.integer, `01${randomBytes(15).toString("hex")}`),
    ALGORITHM,
    named(nameOf(issuer)),
    sequence(inDays(-1), inDays(VALID_DAYS)),
    named(name),
    publicPart(subject),
    der(
      FIELD.extensions,
      sequence(
        extension(OID.subjectKeyId, der(TAG.octets, idOf(subject))),
        extension(OID.authorityKeyId, sequence(der(FIELD.keyId, idOf(issuer)))),
        ...extensions,
      ),
    ),
  );
  const signed = sequence(body, ALGORITHM, der(TAG.bits, Buffer.of(0), sign("sha256", body, issuer.privateKey)));
  const lines = signed.toString("base64").match(/.{1,64}/g) ?? [];
  return ["-----BEGIN CERTIFICATE-----", ...lines, "-----END CERTIFICATE-----", ""].join("\n");
};

export const authorityCertificate = (keys: KeyPair): string =>
  certificate(keys, keys, nameOf(keys), [
    extension(OID.basicConstraints, sequence(TRUE), true),
    // It may sign certificates and revocation lists.
    extension(OID.keyUsage, hex(TAG.bits, "0106"), true),
  ]);

export const hostCertificate = (issuer: KeyPair, keys: KeyPair, host: string): string => {
  const name = isIP(host)
    ? der(FIELD.address, Buffer.from(ipaddr.parse(host).toByteArray()))
    : der(FIELD.dnsName, Buffer.from(host));
  return certificate(issuer, keys, "A host behind Sluicegate", [
    extension(OID.subjectAltName, sequence(name)),
    extension(OID.extendedKeyUsage, sequence(hex(TAG.oid, OID.serverAuth))),
  ]);
};
