import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "../../base/durations.ts";
import { isSecureUrl } from "../../base/secure-url.ts";
import type { Exit } from "./classify.ts";
import { CredentialFilter } from "./credential-filter.ts";
import type { Remote } from "./git/remote.ts";
import { fullNameOf, isHosted } from "./github/paths.ts";
import { basic, bearer, type Login, loginInNetrc, loginInNpmrc } from "./login-files.ts";
import { type LoginLine, variablesIn } from "./npmrc.ts";
import type { Programs } from "./programs.ts";
import { isAccountPage } from "./registries.ts";
import type { Target } from "./target.ts";

/** `gh` sends nothing without a token. This one is worth nothing, and the proxy takes it out of every request. */
export const PLACEHOLDER = "sluicegate-holds-the-real-token";

const HOLDS_A_LOGIN = /token|auth|passw|secret|key|username|(?:^|_)pat$/i;
const KEPT_MS = 5 * MINUTE_MS;
const MISSING_MS = 5000;
// Masking a shorter one would damage replies that hold those characters by chance.
const SHORTEST_MASKED = 8;

/** The user's own logins. Each is looked up outside the sandbox, and only once a request that needs it is allowed. */
export class Logins {
  readonly #programs: Programs;
  readonly #remote: Remote | undefined;
  readonly #npmrc: readonly LoginLine[];
  readonly #found = new LRUCache<string, Promise<Login | undefined>>({ max: 8, ttl: KEPT_MS });
  readonly #filters = new LRUCache<string, CredentialFilter>({ max: 64 });

  /** `npmrc` is what the project's own file says. */
  constructor(programs: Programs, remote: Remote | undefined, npmrc: readonly LoginLine[]) {
    this.#npmrc = npmrc;
    this.#programs = programs;
    this.#remote = remote;
  }

  /** `passed` are the variables that a command keeps as they are. */
  environment(passed: readonly string[] = []): Record<string, string> {
    const remote = this.#remote;
    // Yarn and pnpm give up on an `.npmrc` that names a variable which is not set.
    const named = this.#npmrc.flatMap(variablesIn).filter((name) => HOLDS_A_LOGIN.test(name) && !passed.includes(name));
    const forNpm = Object.fromEntries(named.map((name) => [name, PLACEHOLDER]));
    if (remote === undefined || fullNameOf(remote) === undefined) return forNpm;
    return {
      ...forNpm,
      [isHosted(remote) ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN"]: PLACEHOLDER,
      ...(remote.web.host !== "github.com" && { GH_HOST: remote.web.host }),
      // Each of these would be a request to another site.
      ...{ GH_NO_UPDATE_NOTIFIER: "1", GH_NO_EXTENSION_UPDATE_NOTIFIER: "1", GH_TELEMETRY: "false" },
    };
  }

  async for({ login, entry }: Exit, target: Target): Promise<Login | undefined> {
    if (entry?.credential?.from === "npmrc")
      return isAccountPage(target) ? undefined : loginInNpmrc(this.#programs, target, this.#npmrc);
    if (entry?.credential?.from === "netrc") return loginInNetrc(this.#programs, target.site);
    const remote = this.#remote;
    if (login === undefined || remote === undefined || !isSecureUrl(remote.web.origin)) return undefined;
    const known = this.#found.get(login);
    if (known) return known;
    const found = login === "git" ? this.#forGit(remote) : this.#forApi(remote);
    this.#found.set(login, found);
    if ((await found) === undefined) this.#found.set(login, found, { ttl: MISSING_MS });
    return found;
  }

  /** The host has rejected a login, so the user may be about to renew it. */
  forget(): void {
    this.#found.clear();
  }

  filterFor({ header, secrets }: Login): CredentialFilter {
    const long = secrets.filter(({ length }) => length >= SHORTEST_MASKED);
    const filter = this.#filters.get(header) ?? new CredentialFilter(long);
    this.#filters.set(header, filter);
    return filter;
  }

  async #forGit(remote: Remote): Promise<Login | undefined> {
    const stored = await this.#storedByGit(remote);
    if (stored) return basic(...stored);
    const token = await this.#tokenOfGh(remote);
    return token ? basic("x-access-token", token) : loginInNetrc(this.#programs, remote.web);
  }

  async #forApi(remote: Remote): Promise<Login | undefined> {
    const token = (await this.#tokenOfGh(remote)) ?? (await this.#storedByGit(remote))?.[1];
    return token ? bearer(token) : undefined;
  }

  async #storedByGit({ web, spelled }: Remote): Promise<[user: string, password: string] | undefined> {
    const url = spelled ?? web;
    if (url.password) return [decodeURIComponent(url.username), decodeURIComponent(url.password)];
    const answer = await this.#programs.output("git", ["credential", "fill"], { input: `url=${url.href}\n\n` });
    const [user, password] = ["username", "password"].map(
      (key) => new RegExp(`^${key}=(.*)$`, "m").exec(answer ?? "")?.[1],
    );
    return password ? [user ?? "", password] : undefined;
  }

  async #tokenOfGh(remote: Remote): Promise<string | undefined> {
    const { env } = this.#programs;
    const { host } = remote.web;
    const forCompany = env.GH_HOST === host ? env.GH_ENTERPRISE_TOKEN || env.GITHUB_ENTERPRISE_TOKEN : undefined;
    const given = isHosted(remote) ? env.GH_TOKEN || env.GITHUB_TOKEN : forCompany;
    // `gh` would give a company's token for any host that it does not know.
    const without = { GH_ENTERPRISE_TOKEN: undefined, GITHUB_ENTERPRISE_TOKEN: undefined };
    const token = given || (await this.#programs.output("gh", ["auth", "token", "--hostname", host], { env: without }));
    return token?.trim() || undefined;
  }
}
