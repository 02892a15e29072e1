import { pathToFileURL } from "node:url";
import type { Policy } from "../../../guard/policy/policy.ts";
import { realPlace } from "../../../guard/workspace/real-place.ts";
import type { Programs } from "../programs.ts";
import { isLoopback, type Target, urlOf } from "../target.ts";
import {
  folderOf,
  isRecorded,
  LOCAL_ALIAS,
  type Recorded,
  recordedIn,
  type SshAddress,
  sshAddressOf,
  webAddressOf,
  withoutGitSuffix,
} from "./address.ts";
import type { GitSetting } from "./settings.ts";

/** The recorded repository, and the way in which this clone reaches it. */
export interface Remote extends Recorded {
  readonly ssh?: SshAddress | undefined;
  /** Its web address as the clone writes it, which may name the user. */
  readonly spelled?: URL | undefined;
  /** They turn each of its addresses into one that reaches the proxy. */
  readonly settings: GitSetting[];
}

const rewriting = (to: string, from: readonly string[]): GitSetting[] =>
  [...new Set(from)].map((each) => [`url.${to}.insteadOf`, each]);

const onThisMachine = (recorded: Recorded, urls: string[], { project }: Policy, programs: Programs): Remote => {
  const placeOf = (url: string): string => withoutGitSuffix(realPlace(folderOf(url, project)));
  const own = urls.filter((url) => !webAddressOf(url) && placeOf(url) === placeOf(recorded.name));
  const folder = folderOf(own[0] ?? recorded.name, project);
  // Git would run its hooks outside. The sandbox can reach such a repository with no proxy.
  if (programs.isWritable(folder) || programs.isWritable(`${folder}.git`))
    return { ...recorded, folder: undefined, settings: [] };
  return { ...recorded, folder, settings: rewriting(LOCAL_ALIAS, [...own, folder, pathToFileURL(folder).href]) };
};

/** The clone's remotes only choose among spellings of the recorded repository. They cannot name another. */
export const remoteFor = async (policy: Policy, programs: Programs): Promise<Remote | undefined> => {
  const recorded = recordedIn(policy);
  if (recorded === undefined) return undefined;
  const listing = (await programs.output("git", ["-C", policy.project, "remote", "--verbose"])) ?? "";
  const urls = [...listing.matchAll(/\t(.*) \((?:fetch|push)\)/g)].map(([, url = ""]) => url);
  if (recorded.folder) return onThisMachine(recorded, urls, policy, programs);

  const { web } = recorded;
  const own = [...urls, policy.repository?.url ?? ""].filter((url) => isRecorded(recorded, webAddressOf(url)));
  const spelled = own.find((url) => /^https?:/i.test(url));
  // The sandbox has a loopback of its own.
  const inside = isLoopback(web) ? LOCAL_ALIAS : web.href;
  return {
    ...recorded,
    ssh: own.map(sshAddressOf).find(Boolean),
    spelled: spelled === undefined ? undefined : new URL(spelled),
    settings: [
      ...rewriting(inside, [web.href, ...own.filter((url) => !/\/\/[^/]*:[^/]*@/.test(url)).map(withoutGitSuffix)]),
      ...rewriting(`${web.origin}/`, [`git@${web.hostname}:`, `ssh://git@${web.hostname}/`]),
    ],
  };
};

/** Where a request for the alias of a server on the machine's own loopback really goes. */
export const behindAlias = (remote: Remote | undefined, target: Target): Target =>
  remote && isLoopback(remote.web) && urlOf(target).startsWith(LOCAL_ALIAS)
    ? {
        ...target,
        site: new URL(remote.web.origin),
        path: target.path.replace(new URL(LOCAL_ALIAS).pathname, () => remote.web.pathname),
      }
    : target;
