import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { Barred } from "./faults.ts";

export type Resolve = (name: string) => Promise<readonly string[]>;

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const LOOPBACK = ["127.0.0.0/8", "::1"];
// Outside this range, an IPv6 address may be an IPv4 one in disguise.
const GLOBAL_IPV6 = "2000::/3";
// Azure serves each machine's configuration from an address that looks public.
const AZURE_PLATFORM = "168.63.129.16";

const answers = new LRUCache<string, string[]>({
  max: 256,
  ttl: 30_000,
  fetchMethod: async (name): Promise<string[]> => (await lookup(name, { all: true })).map(({ address }) => address),
});

/** Answers are kept for a short time, as an install asks for one name hundreds of times. */
export const resolveBySystem: Resolve = (name) => answers.forceFetch(name);

const isWithin = (address: Address, range: string): boolean => {
  if (!range.includes("/")) return ipaddr.process(range).toString() === address.toString();
  const [base, bits] = ipaddr.parseCIDR(range);
  return base.kind() === address.kind() && address.match(base, bits);
};

const isPublic = (address: Address): boolean =>
  address.range() === "unicast" &&
  (address.kind() === "ipv4" ? !isWithin(address, AZURE_PLATFORM) : isWithin(address, GLOBAL_IPV6));

/** A host that is an address, or localhost, lists itself. */
const rangesFor = (hostname: string, addresses: readonly string[] | undefined): readonly string[] | undefined => {
  if (addresses) return addresses;
  if (hostname === "localhost") return LOOPBACK;
  return isIP(hostname) ? [hostname] : undefined;
};

/** Resolves a name once. Dial only what this returns: a second answer could differ. One bad address spoils them all. */
export const checkedAddresses = async (
  hostname: string,
  listed: readonly string[] | undefined,
  resolve: Resolve,
): Promise<string[]> => {
  const ranges = rangesFor(hostname, listed);
  return (isIP(hostname) ? [hostname] : await resolve(hostname)).map((answer) => {
    const address = isIP(answer) && ipaddr.isValid(answer) ? ipaddr.process(answer) : undefined;
    if (!address || !(ranges?.some((range) => isWithin(address, range)) ?? isPublic(address)))
      throw new Barred("unlisted-address");
    return address.toString();
  });
};
