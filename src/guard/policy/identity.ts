import { win32 } from "node:path";
import { isLoopback } from "../../base/secure-url.ts";

/** How a client reaches a server. */
export type Launch = { readonly command: readonly string[] } | { readonly url: string };

/** What a server is, whatever a config calls it. */
export interface Identity {
  /** Such as `npm:@playwright/mcp`, `docker:ghcr.io/github/github-mcp-server` or `url:https://mcp.example/mcp`. */
  readonly key: string;
  /** Whether the next start may fetch other code than the last did. */
  readonly floating: boolean;
}

const RUNNERS = ["npx", "bunx", "pnpx", "pnpm dlx", "yarn dlx", "npm exec", "bun x"];
const HARMLESS_FLAGS = new Set(["-y", "--yes", "-q", "--quiet", "--silent", "--no-install", "--prefer-offline", "--"]);
// What follows the @ is a version or a tag. An alias or an address there would be another package.
const PACKAGE = /^((?:@[\w.-]+\/)?\w[\w.-]*)(?:(?:@|==)([\w.^~*+-]+))?$/;
const DOCKER_SWITCH = /^(?:-[itd]+|--(?:rm|init|interactive|tty|read-only)|--?[\w-]+=.*)$/s;

const programOf = (word = ""): string => win32.basename(word).replace(/\.(?:exe|cmd|bat)$/i, "");

const ofUrl = (url: string): Identity => {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  return { key: `url:${parsed ? parsed.origin + parsed.pathname.replace(/\/$/, "") : ""}`, floating: false };
};

const ofPackage = (registry: string, words: readonly string[]): Identity => {
  const [spec = "", next = ""] = words.filter((word) => !HARMLESS_FLAGS.has(word));
  const [, name = "", version = ""] = PACKAGE.exec(spec) ?? [];
  const floating = !/^\d+\.\d+\.\d+/.test(version);
  return name === "mcp-remote" ? { ...ofUrl(next), floating } : { key: `${registry}:${name}`, floating };
};

const ofImage = (words: readonly string[]): Identity => {
  let index = 0;
  while (words[index]?.startsWith("-")) index += DOCKER_SWITCH.test(words[index] ?? "") ? 1 : 2;
  const [, name = "", pin = ""] = /^(.*?)(:[\w.-]+)?(?:@sha256:\w+)?$/.exec(words[index] ?? "") ?? [];
  const overridden = words.slice(0, index).some((word) => word.startsWith("--entrypoint"));
  return { key: `docker:${overridden ? "" : name}`, floating: !words[index]?.includes("@sha256:") && !/\d/.test(pin) };
};

export const identityOf = (launch: Launch): Identity => {
  if ("url" in launch) return ofUrl(launch.url);
  const [first, ...rest] = launch.command;
  const program = programOf(first);
  if (program === "cmd" && /^\/c$/i.test(rest[0] ?? "")) return identityOf({ command: rest.slice(1) });
  if (RUNNERS.includes(program)) return ofPackage("npm", rest);
  if (RUNNERS.includes(`${program} ${rest[0]}`)) return ofPackage("npm", rest.slice(1));
  if (program === "uvx") return ofPackage("pypi", rest);
  if ((program === "docker" || program === "podman") && rest[0] === "run") return ofImage(rest.slice(1));
  const script = program === "node" ? rest[0]?.replaceAll("\\", "/") : undefined;
  const installed = /^.*node_modules\/((?:@[\w.-]+\/)?\w[\w.-]*)\//.exec(script ?? "")?.[1];
  return { key: installed ? `npm:${installed}` : `command:${programOf(script ?? first)}`, floating: false };
};

/** Where the server's relative paths start, if it is started in `folder`. Null for one on another machine. */
export const toolFolderOf = (launch: Launch, folder: string): string | null =>
  "url" in launch && URL.canParse(launch.url) && !isLoopback(new URL(launch.url).hostname) ? null : folder;
