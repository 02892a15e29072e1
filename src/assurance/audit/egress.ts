import type { Place } from "../../doors/hooks/settings/setup.ts";
import type { EgressEntry } from "../../guard/policy/egress-schema.ts";
import { glob } from "../../kernel/pattern.ts";
import type { PolicyFile } from "./policy-file.ts";
import { strangersIn } from "./search.ts";
import type { Finding } from "./servers.ts";
import { ATTACKER } from "./strangers.ts";

export type EgressRow = EgressEntry & { readonly openToStrangers: boolean; readonly place: Place };

/** Go's public services fetch a module that they do not know from the server that its path names. */
const GO_SERVICES = /^https:\/\/(?:(?:proxy|sum)\.golang\.org|goproxy\.(?:io|cn)|sum\.golang\.google\.cn)$/;
const STRANGERS_MODULE = ["/", "/lookup/", "/sumdb/sum.golang.org/lookup/"].flatMap((start) =>
  ["/@v/list", "@v1.0.0"].map((end) => `${start}${ATTACKER}.example/data${end}`),
);

const fetchesAnyModule = ({ host, paths = ["/*"] }: EgressEntry): boolean =>
  GO_SERVICES.test(host) && paths.some((pattern) => STRANGERS_MODULE.some((path) => glob(pattern, path)));

/** A credential is no excuse: with the user's own, an agent can still post to a stranger's repository. */
const isShared = ({ host, paths = ["/*"] }: EgressEntry): boolean =>
  // A code host's API has the owner's name in second place.
  paths.some((path) => strangersIn(host + path.replace(/^\/repos(?=\/)/, "")).length > 0);

export const egressIn = ({ policy, placeOf }: PolicyFile): EgressRow[] =>
  policy.egress.map((entry, index) => ({
    ...entry,
    openToStrangers: isShared(entry) || fetchesAnyModule(entry),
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
      fix: GO_SERVICES.test(host)
        ? "list `paths` only for the code hosts that your modules come from, as `sluicegate init` does"
        : "list only your own host, and your own `paths` on it",
    }));
