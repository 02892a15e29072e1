import { operandsOf, type Request, type Run, UNKNOWN, valuesOf } from "./commands.ts";

// The proxy judges a GraphQL request by its body. Here each stands as the REST request that does the same.

const WITH_VALUE =
  "-R --repo -X --method -f -F --field --raw-field -H --header -q --jq -t --template --input --hostname --cache --json --limit -L --owner --visibility";
const STAYS_HERE = /^(?:config|alias|completion|help|version|extension|browse)$/;
const READS = /^(?:view|list|ls|status|diff|checks|watch|download|checkout|clone|)$/;
/** The commands that ask through GraphQL, which answers no one without a login. */
const NEEDS_LOGIN = /^(?:pr|issue|repo|release|label)$/;

const WRITES: Readonly<Record<string, readonly [method: string, path: string]>> = {
  create: ["POST", ""],
  comment: ["POST", "/1/comments"],
  ...Object.fromEntries(["edit", "close", "reopen", "ready"].map((verb) => [verb, ["PATCH", "/1"] as const])),
};

const graphql = (text: string, api: string, own: string): Request => {
  const given = (name: string): string | undefined => new RegExp(`\\b${name}(?:: ?"|=)([\\w.-]+)`).exec(text)?.[1];
  const [owner, name] = [given("owner"), given("name") ?? given("repo")];
  const url = `${api}/repos/${owner && name ? `${owner}/${name}` : own}`;
  if (!/\bmutation\b/.test(text)) return { method: "GET", url, needsLogin: true };
  const isComment = /\b(?:addComment|addPullRequestReviewThreadReply|resolveReviewThread)\b/.test(text);
  return { method: "POST", url: `${url}/${isComment ? "issues/1/comments" : "mutation"}` };
};

const search = (kind: string, words: readonly string[], args: readonly string[], api: string): Request => {
  const as = (qualifier: string, ...flags: string[]): string[] =>
    valuesOf(args, ...flags).flatMap((value) => value.split(",").map((each) => `${qualifier}:${each}`));
  const scopes = [...as("repo", "-R", "--repo"), ...as("user", "--owner"), ...as("is", "--visibility")];
  const query = [...words, ...scopes, ...args.filter((word) => word.endsWith("=@me"))].join(" ");
  const path = kind === "prs" ? "issues" : kind === "repos" ? "repositories" : kind;
  return { method: "GET", url: `${api}/search/${path}?q=${encodeURIComponent(query)}` };
};

/** `repository` is the address of the project's own. */
export const requestsOfGh = ({ args, input }: Run, repository: string | undefined): Request[] => {
  const [group = "", verb = "", ...rest] = operandsOf(args, WITH_VALUE);
  if (group === "" || STAYS_HERE.test(group) || args.includes("--help")) return [];
  const web = new URL(repository && /^https:/.test(repository) ? repository : `https://github.com/${UNKNOWN}`);
  const api = web.host === "github.com" ? "https://api.github.com" : `${web.origin}/api/v3`;
  const own = decodeURI(web.pathname.slice(1));
  const named = valuesOf(args, "-R", "--repo");
  if (group === "auth") return [{ method: "GET", url: `${api}/user` }];
  if (group === "search") return [search(verb, rest, args, api)];
  if (group === "api") {
    if (verb === "graphql") return [graphql(`${args.join(" ")} ${input}`, api, own)];
    const hasBody = args.some((word) => /^(?:-[fF]|--(?:raw-)?field|--input)/.test(word));
    const [method = hasBody ? "POST" : "GET"] = valuesOf(args, "-X", "--method");
    const path = verb.replace(/\{owner\}\/\{repo\}|:owner\/:repo/, own).replace(/^\//, "");
    return [{ method, url: /^https?:/.test(path) ? path : `${api}/${path}` }];
  }
  const inAddress = rest.flatMap((word) => /^https:\/\/[^/]+\/([^/]+\/[^/]+)\S*$/.exec(word)?.[1] ?? []);
  const [name = own] = [...named, ...inAddress, ...(group === "repo" ? rest.filter((word) => word.includes("/")) : [])];
  const base = `${api}/repos/${name}`;
  const things = { pr: "pulls", issue: "issues", secret: "actions/secrets", variable: "actions/variables" }[group];
  if (READS.test(verb))
    return [{ method: "GET", url: `${base}/${things ?? group}`, needsLogin: NEEDS_LOGIN.test(group) }];
  const [method, path] = (things && Object.hasOwn(WRITES, verb) ? WRITES[verb] : undefined) ?? ["POST", `/1/${verb}`];
  return [{ method, url: `${base}/${things ?? group}${path}` }];
};
