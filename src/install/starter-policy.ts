import { sep } from "node:path";
import { Document, isMap, isScalar, isSeq } from "yaml";
import type { EgressEntry } from "../guard/policy/egress-schema.ts";
import type { Grant } from "../kernel/grant.ts";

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
  egress:
    " All that `sluicegate run` can reach. To push, give the remote's entry\n credential: { env: GIT_TOKEN, scheme: basic }",
};

const literal = (text: string): string => text.replaceAll("*", "\\*");

const remoteGrants = (remote: string): Grant[] => {
  const [, owner, repo] = /^https:\/\/github\.com\/([^/]+)\/([^/]+)$/.exec(remote) ?? [];
  return [
    ...["git.push", "git.fetch", "forge.post"].map((tool) => ({ tool, args: { remote: literal(remote) } })),
    ...(owner && repo ? [{ tool: "create_pull_request", args: { owner, repo, head: "*", base: "*" } }] : []),
  ];
};

const GIT_SERVICES = ["info/refs", "git-upload-pack", "git-receive-pack"];

const webAddress = (text: string | undefined): URL[] =>
  text !== undefined && /^https?:\/\//.test(text) && URL.canParse(text) ? [new URL(text)] : [];

const egressFor = ({ remote, registry, origins }: Project): EgressEntry[] => [
  ...origins.map((host): EgressEntry => ({ host, methods: ["GET"] })),
  ...webAddress(registry).map(
    ({ origin, pathname }): EgressEntry => ({ host: origin, methods: ["GET"], paths: [`${literal(pathname)}*`] }),
  ),
  ...webAddress(remote).map(({ origin, pathname }): EgressEntry => {
    const repository = literal(pathname.replace(/(?:\.git)?\/?$/, ""));
    const paths = [`${repository}.git`, repository].flatMap((each) => GIT_SERVICES.map((name) => `${each}/${name}`));
    return { host: origin, methods: ["GET", "POST"], paths };
  }),
];

/** The text of a policy under which a day's work in one repository is quiet. */
export const starterPolicy = (project: Project): string => {
  const { workspace, remote, registry, origins, acceptsUnsandboxed } = project;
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
  const policy = { version: 1, mode: "auto", circle, grants, egress: egressFor(project) };
  const document = new Document(policy, { aliasDuplicateObjects: false });
  for (const { key, value } of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(key)) key.commentBefore = NOTES[String(key.value)];
    for (const item of isSeq(value) ? value.items : []) {
      if (!isMap(item)) continue;
      // A host gets a line for each key, so that a credential is easy to add.
      const methods = item.get("methods");
      (isSeq(methods) ? methods : item).flow = true;
    }
  }
  return document.toString({ lineWidth: 120 });
};
