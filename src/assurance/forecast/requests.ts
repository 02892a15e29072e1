import { webAddressOf } from "../../doors/egress/git/address.ts";
import { gitCommandOf, operandsOf, type Request, type Run, UNKNOWN, valuesOf } from "./commands.ts";
import { requestsOfGh } from "./github-requests.ts";

export type Ecosystem = "node" | "python" | "go" | "cargo";

/** Where a project's commands go. */
export interface Destinations {
  /** The address of a git remote, as seen from a folder. */
  remote(name: string, cwd: string): string | undefined;
  /** An address that an install asks for. */
  registry(ecosystem: Ecosystem): string;
}

const INSTALLS: readonly (readonly [Ecosystem, RegExp])[] = [
  [
    "node",
    /^(?:(?:npm|pnpm|yarn|bun) (?:.* )?(?:i|ci|install|add|update|upgrade|view|info|outdated|dlx|create)|yarn(?= $)|npx|bunx) /,
  ],
  [
    "python",
    /^(?:(?:pip3?|python3? -m pip|uv pip) (?:install|download)|(?:uv|poetry|pdm) (?:sync|add|lock|install|update)|uvx|uv tool run) /,
  ],
  ["go", /^go (?:get|mod (?:download|tidy)|run \S+@\S+) /],
  ["cargo", /^cargo (?:add|fetch|update|build|check|test|clippy|run) /],
];

/** `init` lists no registry for these. */
const OTHER_INSTALLS: readonly (readonly [url: string, commands: RegExp])[] = [
  ["https://rubygems.org/", /^bundle (?:install|add|update) /],
  ["https://repo.maven.apache.org/", /^(?:mvnw?|gradlew?) /],
  ["https://repo.packagist.org/", /^composer (?:install|require|update) /],
  ["https://api.nuget.org/", /^dotnet (?:restore|add) /],
  ["https://pub.dev/", /^(?:dart|flutter) pub /],
  ["https://repo.hex.pm/", /^mix deps\./],
  ["https://jsr.io/", /^deno (?:install|add|cache) /],
  ["https://registry.terraform.io/", /^terraform init /],
];

const WITH_VALUE =
  "-X --request -H --header -d --data --data-raw --data-binary --data-urlencode --json -F --form -o --output -O -w --write-out -A --user-agent -e --referer -u --user -b -c -T -m --max-time --connect-timeout --retry -x -P";

const webRequests = ({ program, args }: Run): Request[] => {
  const sends = args.some((word) => /^(?:-[a-zA-Z]*[dFT]$|-d|--(?:data|json|form|upload-file|post-))/.test(word));
  const [method = sends && !args.includes("-G") ? "POST" : "GET"] = valuesOf(args, "-X", "--request", "--method");
  // For curl, -O takes no value.
  const operands = operandsOf(args, program === "curl" ? WITH_VALUE.replace(" -O ", " ") : WITH_VALUE);
  const urls = operands.filter((word) => /^https?:\/\//.test(word));
  const bare = operands.filter(
    (word) => word.startsWith(UNKNOWN) || /^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[:/]|$)/.test(word),
  );
  return (urls.length > 0 ? urls : bare.slice(-1).map((word) => `http://${word}`)).map((url) => ({ method, url }));
};

const gitRequests = (run: Run, destinations: Destinations): Request[] => {
  const { name, args, cwd } = gitCommandOf(run);
  if (!/^(?:push|pull|fetch|clone|ls-remote)$/.test(name)) return [];
  const [given = "origin"] = operandsOf(args, "-b --branch --depth -o --filter");
  const address = /[:/]/.test(given) ? given : destinations.remote(given.replace(UNKNOWN, "origin"), cwd);
  // A remote that is not known now may have been one then.
  const web = address === undefined ? `https://${UNKNOWN}` : webAddressOf(address)?.href;
  if (web === undefined) return [];
  return name === "push"
    ? [{ method: "POST", url: `${web}/git-receive-pack`, isPush: true }]
    : [{ method: "GET", url: `${web}/info/refs?service=git-upload-pack` }];
};

/** The requests that a program would make, as far as its arguments tell. */
export const requestsOf = (run: Run, destinations: Destinations): Request[] => {
  const { program, args, cwd } = run;
  if (program === "curl" || program === "wget") return webRequests(run);
  if (program === "git") return gitRequests(run, destinations);
  if (program === "gh") return requestsOfGh(run, destinations.remote("origin", cwd));
  const line = `${[program, ...args].join(" ").slice(0, 300)} `;
  return [
    ...INSTALLS.filter(([, commands]) => commands.test(line)).map(([ecosystem]) => destinations.registry(ecosystem)),
    ...OTHER_INSTALLS.filter(([, commands]) => commands.test(line)).map(([url]) => url),
  ].map((url) => ({ method: "GET", url, isInstall: true }));
};
