import { sep } from "node:path";
import { Document, isMap, isScalar, isSeq } from "yaml";
import type { Grant } from "../../kernel/grant.ts";

export interface Project {
  readonly workspace: string;
  /** The remote that may see the project. */
  readonly remote: string | undefined;
  readonly registry: string | undefined;
  /** Docs hosts and dev servers, such as `https://docs.example.com`. */
  readonly origins: readonly string[];
  readonly acceptsUnsandboxed: boolean;
}

const NOTES: Readonly<Record<string, string>> = {
  circle: " These may see private data, but no secrets. Never list a whole code host.",
  grants: " What the agent may do unasked after it has read untrusted text.",
};

const literal = (text: string): string => text.replaceAll("*", "\\*");

const remoteGrants = (remote: string): Grant[] => {
  const [, owner, repo] = /^https:\/\/github\.com\/([^/]+)\/([^/]+)$/.exec(remote) ?? [];
  return [
    ...["git.push", "git.fetch", "forge.post"].map((tool) => ({ tool, args: { remote: literal(remote) } })),
    ...(owner && repo ? [{ tool: "create_pull_request", args: { owner, repo, head: "*", base: "*" } }] : []),
  ];
};

/** The text of a policy under which a day's work in one repository is quiet. */
export const starterPolicy = ({ workspace, remote, registry, origins, acceptsUnsandboxed }: Project): string => {
  const hosts = origins.map((origin) => `${origin}/*`);
  const grants: Grant[] = [
    { tool: "file.write", args: { path: `${literal(workspace)}${sep}*` } },
    { tool: "git.change" },
    { tool: "project.sandboxed" },
    ...(acceptsUnsandboxed ? [{ tool: "project.unsandboxed" }] : []),
    ...(hosts.length > 0 ? [{ tool: "web.fetch", args: { url: hosts } }] : []),
    ...(registry ? [{ tool: "package.install", args: { registry } }] : []),
    ...(remote ? remoteGrants(remote) : []),
  ];
  const circle = ["web-search", ...hosts, ...[registry, remote].flatMap((each) => (each ? literal(each) : []))];
  const document = new Document({ version: 1, mode: "auto", circle, grants }, { aliasDuplicateObjects: false });
  for (const { key, value } of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(key)) key.commentBefore = NOTES[String(key.value)];
    for (const item of isSeq(value) ? value.items : []) if (isMap(item)) item.flow = true;
  }
  return document.toString({ lineWidth: 120 });
};
