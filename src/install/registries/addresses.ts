import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import type { Resolve } from "../../doors/egress/addresses.ts";
import type { EgressEntry } from "../../guard/policy/egress-schema.ts";

const WAIT_MS = 3000;
const COMPANY_RANGES = ["private", "uniqueLocal", "carrierGradeNat"];
/** The public registries, and names that are reserved and so lead to no company's network. */
const NEVER_PRIVATE =
  /(?:^|\.)(?:(?:npmjs|nodejs|pypi|pythonhosted|golang)\.org|(?:yarnpkg|github|githubusercontent|googleapis)\.com|crates\.io|example\.(?:com|org|net)|example|test|invalid|localhost)$/;

const privateAddressesOf = async (host: string, resolve: Resolve): Promise<readonly string[]> => {
  const name = new URL(host).hostname.replace(/^\[|\]$/g, "");
  if (isIP(name) || NEVER_PRIVATE.test(name)) return [];
  const found = await Promise.race([resolve(name).catch(() => []), sleep(WAIT_MS, [], { ref: false })]);
  return found.every((address) => COMPANY_RANGES.includes(ipaddr.process(address).range())) ? found : [];
};

/** The proxy refuses a private address that is not listed, so a registry in a company's network gets its own. */
export const withAddresses = (entries: readonly EgressEntry[], resolve: Resolve): Promise<EgressEntry[]> =>
  Promise.all(
    entries.map(async (entry) => {
      const addresses = [...(await privateAddressesOf(entry.host, resolve))].sort();
      return addresses.length > 0 ? { ...entry, addresses } : entry;
    }),
  );
