import { pipeline } from "node:stream/promises";
import type { Passage } from "../decision.ts";
import { consult, type Parcel } from "../deliver.ts";
import { Barred, NotAllowed } from "../faults.ts";
import type { Exchange, ProxyParts } from "../parts.ts";
import { bytesOf } from "../reply.ts";
import type { Spool } from "../spool.ts";
import { urlOf } from "../target.ts";
import type { GitRequest } from "./address.ts";
import { bridge, isBridged } from "./bridge.ts";
import { type Advertised, advertisedIn, pushIn, rejectionOf } from "./packets.ts";
import { questionAbout } from "./push.ts";

const isOwn = ({ kind }: Passage): boolean => kind === "repository-read" || kind === "repository-write";

/** Asks the remote itself, since the sandbox's own record of its branches proves nothing. */
const advertisedBy = async (
  parts: ProxyParts,
  parcel: Parcel,
  { base }: GitRequest,
): Promise<Advertised | undefined> => {
  const { remote, programs } = parts;
  const { passage, signal } = parcel;
  const git = { base, service: "git-upload-pack", lists: true } as const;
  const target = { ...parcel.target, method: "GET", path: `${base}/info/refs`, query: `?service=${git.service}` };
  const kind = isOwn(passage) ? "repository-read" : "listed";
  await parts.decider.admit({ ...passage, kind, access: "read", method: "GET", url: urlOf(target) }, signal);
  if (isOwn(passage) && isBridged(remote))
    return advertisedIn(await bytesOf(await bridge(programs, remote, { git, signal })));
  return advertisedIn((await consult(parts, { ...parcel, target, body: undefined })).bytes);
};

/** Decides a push by what it holds. If it may not go, this tells git why, and returns false. */
export const admitPush = async (
  parts: ProxyParts,
  { response }: Exchange,
  parcel: Parcel & { readonly body: Spool },
  git: GitRequest,
): Promise<boolean> => {
  const { decider, programs, conversation, notify } = parts;
  const { passage, body, signal } = parcel;
  const push = pushIn(body.head);
  if (push === undefined) {
    const what = "make a push that could not be read, such as a signed one";
    return decider.admit({ ...passage, kind: "each-time", what, digest: body.digest }, signal).then(() => true);
  }
  // Before a large push, git sends an empty one to see whether it is signed in.
  if (push.updates.length === 0 && body.size === push.packAt) {
    const probe = isOwn(passage) ? ({ kind: "repository-read", access: "read" } as const) : { access: "read" as const };
    return decider.admit({ ...passage, ...probe }, signal).then(() => true);
  }
  try {
    const remote = await advertisedBy(parts, parcel, git);
    const workspace = conversation.door.policy.project;
    const question = await questionAbout(programs, { passage, push, body, remote, workspace, signal });
    if (question) await decider.admit(question, signal);
    // A yes to CI files is no yes to pushing. A yes to this very push is.
    if (question === undefined || question.covers)
      await decider.admit({ ...passage, digest: push.updates.map(({ ref, to }) => `${ref} ${to}`).join() }, signal);
    return true;
  } catch (error) {
    if (!(error instanceof NotAllowed)) throw error;
    notify(error.line);
    response.writeHead(200, { "content-type": "application/x-git-receive-pack-result" });
    response.end(rejectionOf(push, `Sluicegate: ${error.line}`));
    return false;
  }
};

/** Answers from a repository that is reached by ssh or is on this machine. False if the request is for no such one. */
export const answerByBridge = async (
  { remote, programs }: ProxyParts,
  { request, response }: Exchange,
  { passage, target, body, signal }: Parcel,
  git: GitRequest | undefined,
): Promise<boolean> => {
  if (!git || !isOwn(passage) || !isBridged(remote)) {
    if (target.site.hostname.endsWith(".invalid")) throw new Barred("no-repository");
    return false;
  }
  const protocol = request.headersDistinct["git-protocol"]?.[0];
  const sent = body && "digest" in body ? body.stream() : body;
  const answer = await bridge(programs, remote, { git, protocol, body: sent, signal });
  const type = `application/x-${git.service}-${git.lists ? "advertisement" : "result"}`;
  await pipeline(answer, response.writeHead(200, { "content-type": type, "cache-control": "no-cache" }));
  return true;
};
