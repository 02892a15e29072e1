import { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { printable } from "../../../base/printable.ts";
import { type Passage, SHORT_YES } from "../decision.ts";
import { BARE, consult, deliver, type Parcel } from "../deliver.ts";
import { withLoginTo } from "../foresee.ts";
import { gitRequestOf, withoutGitSuffix } from "../git/address.ts";
import type { Remote } from "../git/remote.ts";
import type { ProxyParts } from "../parts.ts";
import { jsonIn, type Spool, spoolOf } from "../spool.ts";
import { targetAt } from "../target.ts";
import { OWNED_TYPES } from "./fields.ts";
import { holdsImageFromElsewhere } from "./images.ts";
import { apiPathOf, apiRootOf, apiUseOf, fullNameOf, isGuarded, isOwnHead, repositorySearchedBy } from "./paths.ts";

const MOST_IDS = 100;
const NAME_LENGTH = 60;
const POSTS_AN_IMAGE = {
  kind: "each-time",
  access: "send",
  what: "post an image from another site, which gets its address when someone opens the page",
} as const;

const WHOSE = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository { nameWithOwner } ${[...OWNED_TYPES]
  .map((type) => `... on ${type} { repository { nameWithOwner } }`)
  .join(" ")} } }`;
const repository = z.object({ nameWithOwner: z.string() });
const owned = z.object({ repository }).transform((node) => node.repository);
const whose = z.object({ data: z.object({ nodes: z.array(z.union([repository, owned])) }) });

/** Only the host can say whose a node is: an id that came in a reply may be a stranger's text under an alias. */
const areOwn = async (
  parts: ProxyParts,
  parcel: Parcel,
  ids: readonly string[],
  fullName: string,
): Promise<boolean> => {
  if (ids.length === 0) return true;
  if (ids.length > MOST_IDS || !ids.every((id) => /^[\w+/=-]{1,200}$/.test(id))) return false;
  await parts.decider.admit({ ...parcel.passage, body: ids.join(" ") }, parcel.signal);
  const body = spoolOf(Buffer.from(JSON.stringify({ query: WHOSE, variables: { ids } })));
  const { bytes } = await consult(parts, { ...parcel, headers: BARE, body });
  const nodes = whose.safeParse(jsonIn({ head: bytes, size: bytes.length })).data?.data.nodes ?? [];
  return nodes.length === ids.length && nodes.every(({ nameWithOwner }) => nameWithOwner.toLowerCase() === fullName);
};

const judgeGraphql = async (
  parts: ProxyParts,
  parcel: Parcel & { readonly body: Spool },
  remote: Remote,
): Promise<Passage> => {
  const { passage, body } = parcel;
  const fullName = fullNameOf(remote) ?? "";
  const { readGraphql } = await import("./graphql.ts");
  const { mutates, beyond, ids, inputs } = readGraphql(jsonIn(body) ?? {}, fullName);
  const access = mutates ? "send" : "read";
  if (beyond === undefined && (await areOwn(parts, parcel, ids, fullName)))
    return holdsImageFromElsewhere(inputs, remote)
      ? { ...passage, ...POSTS_AN_IMAGE }
      : { ...passage, access, kind: mutates ? "repository-write" : "repository-read" };
  const reach = beyond === undefined ? "an id that is not this repository's" : printable(beyond, NAME_LENGTH);
  const what = `${mutates ? "make a change" : "read beyond the repository"} with your login, through ${reach}`;
  const covers = mutates ? undefined : { ...SHORT_YES, key: body.digest, inWords: "this query, for ten minutes" };
  return { ...passage, kind: "each-time", access, what, covers };
};

/** Looks into the body of a request to the repository's API. JSON is sent as it was read here, with no key twice. */
export const judgeApiBody = async (parts: ProxyParts, remote: Remote, given: Parcel, read: Spool): Promise<Parcel> => {
  const json = jsonIn(read);
  const body = json ? spoolOf(Buffer.from(JSON.stringify(json))) : read;
  const headers = json ? new Map([...given.headers, ["content-type", ["application/json"]]]) : given.headers;
  const parcel = { ...given, headers, body };
  const fullName = fullNameOf(remote) ?? "";
  if (apiPathOf(remote, given.target) === "/graphql")
    return { ...parcel, passage: await judgeGraphql(parts, parcel, remote) };
  // An agent that is given the issue may work in another repository.
  const leadsOut = json && (!isOwnHead(json.head, fullName) || "head_repo" in json || "agent_assignment" in json);
  if (json ? leadsOut : read.size > 0) return { ...parcel, passage: { ...given.passage, kind: "each-time" } };
  return holdsImageFromElsewhere(json, remote)
    ? { ...parcel, passage: { ...given.passage, ...POSTS_AN_IMAGE } }
    : parcel;
};

export const isSearchWithoutLogin = (remote: Remote | undefined, { passage, target }: Parcel): boolean =>
  remote !== undefined &&
  !passage.entry?.credential &&
  apiUseOf(remote, target, apiPathOf(remote, target) ?? "", new Set()) === "public-search";

/**
 * Another repository at the same host is read with no login. If that cannot see it, this gives the request again as
 * one that asks for the login. `sentToken` says that the client meant to be signed in, as `gh` does. A search of one public
 * repository's code needs the login too, and gets it with no further question.
 */
export const withLoginIfPrivate = async (
  parts: ProxyParts,
  parcel: Parcel,
  sentToken: boolean,
): Promise<Passage | undefined> => {
  const { remote, isPublic } = parts;
  const { passage, target } = parcel;
  if (!remote || remote.folder || passage.login || passage.entry?.credential || passage.access !== "read") return;
  const git = target.site.origin === remote.web.origin ? gitRequestOf(target) : undefined;
  const path = apiPathOf(remote, target) ?? "";
  const searched = repositorySearchedBy(target, path);
  const about = searched ? `/repos/${searched}` : path;
  const [inApi] = (sentToken && /^\/repos\/[\w.-]+\/[\w.-]+(?=\/|$)/.exec(about)) || [];
  if (!(git?.service === "git-upload-pack" || inApi) || passage.typed) return;
  const probe = git ? `${remote.web.origin}${git.base}/info/refs?service=git-upload-pack` : apiRootOf(remote) + inApi;
  if (!isPublic.has(probe)) {
    const { reply } = await deliver(parts, {
      ...parcel,
      target: targetAt("GET", new URL(probe)),
      headers: BARE,
      body: undefined,
    });
    reply.destroy();
    // Any other answer, such as one about a rate limit, proves nothing.
    if ([200, 401, 404].includes(reply.statusCode ?? 0)) isPublic.set(probe, reply.statusCode === 200);
  }
  if (searched && isPublic.get(probe)) return { ...passage, login: "api" };
  if (!searched && isPublic.get(probe) !== false) return;
  const name = git ? withoutGitSuffix(git.base) : (inApi ?? "");
  // What asks each time within the recorded repository asks no less in another.
  const covered = git || !isGuarded(about.slice(name.length)) ? withLoginTo(name, "read") : {};
  return { ...passage, kind: "each-time", login: git ? "git" : "api", ...covered };
};

/** The API's description of a private repository holds a token with which anyone can clone it for a while. */
export const withoutCloneToken = (): Duplex =>
  Duplex.from(async function* (reply: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const json = (await buffer(reply)).toString("latin1");
    yield Buffer.from(json.replace(/("temp_clone_token":\s*")[^"]+/g, "$1"), "latin1");
  });
