import { decoded, type Target } from "./target.ts";

const OWNER = /^\/[^/]*/;

/** Hosts that strangers share, and the start of the path that says whose part a request goes to. */
const SHARED_HOSTS: readonly (readonly [host: RegExp, owner: RegExp])[] = [
  [/^(?:api|uploads)\.github\.com$/, /^(?:\/(?:repos|repositories|users|orgs|gists|search))?\/[^/]*/],
  [/^(?:(?:www|gist|codeload)\.)?github\.com$|^(?:raw|gist)\.githubusercontent\.com$/, OWNER],
  [/^gitlab\.com$/, /^(?:\/api\/v4(?:\/(?:projects|groups|users))?|\/-\/[^/]*)?\/[^/]*/],
  [/^(?:api\.)?bitbucket\.org$/, /^(?:(?:\/api)?\/2\.0\/[^/]*)?\/[^/]*/],
  [/^(?:codeberg\.org|gitea\.com|gitee\.com)$/, /^(?:\/api\/v\d\/[^/]*)?\/[^/]*/],
  [/^(?:huggingface|hf)\.co$/, /^(?:\/api)?(?:\/(?:models|datasets|spaces))?\/[^/]*/],
  [/^(?:git\.sr\.ht|dev\.azure\.com)$/, OWNER],
  [/^(?:ghcr\.io|quay\.io|registry-1\.docker\.io)$/, /^(?:\/v2)?\/[^/]*/],
  [/^cdn\.jsdelivr\.net$/, /^(?:\/(?:gh|npm))?\/[^/]*/],
  [/^s3(?:[.-][\w-]+)*\.amazonaws\.com$|^[\w-]+\.digitaloceanspaces\.com$/, OWNER],
  [/^s3(?:\.[\w-]+)?\.(?:backblazeb2|wasabisys)\.com$/, OWNER],
  [/^(?:firebase)?storage\.googleapis\.com$/, /^(?:(?:\/upload|\/download)?(?:\/storage)?\/v\d\/b)?\/[^/]*/],
];

/** A company's own code host, whose API is under its one name. */
const OWNER_ON_CODE_HOST = /^(?:\/api\/v\d\/[^/]*)?\/[^/]*/;

/** What a yes is given for: the host, or one owner's part of a host that strangers share. */
export const siteFor = ({ site, path }: Target, codeHost?: string): string => {
  const name = site.hostname.replace(/\.$/, "");
  const [, owner = site.host === codeHost ? OWNER_ON_CODE_HOST : undefined] =
    SHARED_HOSTS.find(([host]) => host.test(name)) ?? [];
  const [start = ""] = owner?.exec((decoded(path) ?? path).toLowerCase().replace(/\/+/g, "/")) ?? [];
  return `${site.origin}${start.split("/").map(encodeURIComponent).join("/").replace(/\/?$/, "/")}`;
};
