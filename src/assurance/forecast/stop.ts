import type { PolicyInput } from "../../guard/policy/schema.ts";
import { isOpenToAll } from "../../install/open-hosts.ts";

/** Lines to add to a policy. */
export type Setting = Omit<PolicyInput, "version">;

/** One time that work would have stopped. */
export interface Stop {
  /** The hooks ask or refuse. The proxy holds an exit and asks. A command that the sandbox blocks is broken. */
  readonly kind: "question" | "refusal" | "exit" | "broken";
  readonly cause: string;
  /** The host, path, program or tool. */
  readonly subject: string;
  /** What might remove it. Only a second replay tells whether it does. */
  readonly setting?: Setting | undefined;
}

export const FIRST_VISIT = "a first visit to a site";
export const NO_CONTRACT = "an MCP tool with no contract";
export const AFTER_A_SECRET = "an exit after a secret was read";

export const broken = (cause: string, subject: string, setting?: Setting): Stop => ({
  kind: "broken",
  cause,
  subject,
  setting,
});

/** Lets the fetch tool and commands read a site, as `init --hosts` does. */
export const readingSite = (url: string): Setting | undefined => {
  if (!URL.canParse(url)) return undefined;
  const { origin, hostname } = new URL(url);
  if (isOpenToAll(hostname)) return undefined;
  return {
    circle: [`${origin}/*`],
    grants: [{ tool: "web.fetch", args: { url: `${origin}/*` } }],
    egress: [{ host: origin, methods: ["GET", "HEAD"] }],
  };
};

/** Says that the repository may see the project, as `init --private-remote` does. */
export const pushingTo = (url: string): Setting => ({
  repository: { url, push: true },
  circle: [url],
  grants: ["git.push", "git.fetch", "forge.post"].map((tool) => ({ tool, args: { remote: url } })),
});
