import type { Place } from "../../doors/hooks/settings/setup.ts";
import type { EgressEntry } from "../../guard/policy/egress-schema.ts";
import type { PolicyFile } from "./policy-file.ts";
import { strangersIn } from "./search.ts";
import type { Finding } from "./servers.ts";

export type EgressRow = EgressEntry & { readonly openToStrangers: boolean; readonly place: Place };

/** A credential is no excuse: with the user's own, an agent can still post to a stranger's repository. */
const isShared = ({ host, paths = ["/*"] }: EgressEntry): boolean =>
  // A code host's API has the owner's name in second place.
  paths.some((path) => strangersIn(host + path.replace(/^\/repos(?=\/)/, "")).length > 0);

export const egressIn = ({ policy, placeOf }: PolicyFile): EgressRow[] =>
  policy.egress.map((entry, index) => ({
    ...entry,
    openToStrangers: isShared(entry),
    place: placeOf("egress", index),
  }));

export const sharedHostsIn = (rows: readonly EgressRow[]): Finding[] =>
  rows
    .filter(({ openToStrangers }) => openToStrangers)
    .map(({ host, place }) => ({
      kind: "shared-host",
      subject: host,
      message: `egress lists ${host}, where a stranger can receive data`,
      place,
      fix: "list only your own host, and your own `paths` on it",
    }));
