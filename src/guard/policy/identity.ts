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

/** A launcher's options that take a value, by what that value is. */
const OPTIONS = new Map(
  Object.entries({
    source: ["--package", "-p", "--from"],
    more: ["--with"],
    registry: ["--registry", "--index", "--index-url", "--default-index", "--extra-index-url"],
    harmless: ["--python", "--loglevel"],
  }).flatMap(([meaning, names]) => names.map((name) => [name, meaning] as const)),
);
const USUAL_REGISTRY = /^https:\/\/(?:registry\.npmjs\.org|pypi\.org\/simple)\/?$/;

const packageIn = (spec: string): { name: string; floating: boolean } => {
  // A repository's address may hold a login, and ends in a commit if it is pinned.
  const url = /^(?:git\+)?https?:/.test(spec) && URL.canParse(spec) ? new URL(spec) : undefined;
  if (url) return { name: `//${url.host}${url.pathname.replace(/@.*/, "")}`, floating: !/[@#][\da-f]{40}$/.test(spec) };
  const [, name = "", version = ""] = PACKAGE.exec(spec) ?? [];
  return { name, floating: !/^\d+\.\d+\.\d+/.test(version) };
};

/** Another registry, another package beside it or another program in it may be other code, so each changes the key. */
const ofPackage = (registry: string, given: readonly string[]): Identity => {
  const words = given.filter((word) => !HARMLESS_FLAGS.has(word));
  const options: [meaning: string, value: string][] = [];
  for (;;) {
    const [, name = "", attached] = /^([\w-]+)(?:=(.*))?$/s.exec(words[0] ?? "") ?? [];
    // For uvx, -p chooses the Python.
    const meaning = name === "-p" && registry === "pypi" ? "harmless" : OPTIONS.get(name);
    if (meaning === undefined) break;
    const [, next = ""] = words.splice(0, attached === undefined ? 2 : 1);
    options.push([meaning, attached ?? next]);
  }
  const valuesOf = (wanted: string): string[] =>
    options.flatMap(([meaning, value]) => (meaning === wanted ? value : []));
  const [[first = "", next = ""], sources] = [words, valuesOf("source")];
  const packages = [...(sources.length > 0 ? sources : [first]), ...valuesOf("more")].map(packageIn);
  const names = packages.map(({ name }) => name);
  const floating = packages.some((each) => each.floating);
  if (names.includes("") || first.startsWith("-")) return { key: `${registry}:`, floating: true };
  const program = sources.length > 0 && first !== names[0]?.split("/").at(-1) ? `#${programOf(first)}` : "";
  const hosts = valuesOf("registry").flatMap((url) =>
    USUAL_REGISTRY.test(url) ? [] : `(${URL.canParse(url) ? new URL(url).host : "?"})`,
  );
  const name = names.join("+") + program + hosts.join("");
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
