import { LRUCache } from "lru-cache";
import { SluicegateError } from "../../../base/errors.ts";
import { secureUrl } from "../../../base/secure-url.ts";
import { shellWord } from "../../../base/text.ts";
import type { Guard } from "../../../guard/guard.ts";
import { withCatalog } from "../../../guard/policy/catalog.ts";
import type { Launch } from "../../../guard/policy/identity.ts";
import { followPin, type PinnedServer } from "../../../guard/policy/lock.ts";
import { secretFrom } from "../../http/access.ts";
import type { Principal } from "../../http/principals.ts";
import { Rejection } from "../../http/reply.ts";
import { ChildServer } from "../child.ts";
import type { GatewayOptions } from "../gateway-options.ts";
import { credentialOf } from "../http-client.ts";
import { RemoteServer } from "../remote.ts";
import type { Connect, Upstream } from "../upstream.ts";
import type { Config, ServerConfig } from "./config.ts";
import { OAuth } from "./oauth.ts";
import { policyFor, prefixOf } from "./server-policy.ts";

const MAX_CONVERSATIONS = 1000;
/** Opening a conversation says whose it is, which an erasure may have removed and a freeze needs. */
const REOPEN_MS = 60_000;
/** All that a command gets of the gateway's environment, unless its entry lists more. */
const HARMLESS =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_[A-Z]+|(?:LOCAL)?APPDATA|COMSPEC|PATHEXT|SYSTEM(?:ROOT|DRIVE)|TEMP|USERPROFILE)$/i;

export interface BackendOptions {
  readonly config: Config;
  readonly guard: Guard;
  readonly policyVersion: GatewayOptions["policyVersion"];
  /** For a server named on the command line: every caller reaches it in this way. */
  readonly connect?: Connect | undefined;
  readonly warn: (text: string) => void;
}

/** Who is calling which server, and how a gateway between the two is set up. */
export interface Route {
  readonly principal: Principal;
  readonly backend: Backend;
  readonly gateway: Omit<GatewayOptions, "write">;
}

/** One of the servers behind the address. */
export class Backend {
  readonly name: string;
  readonly launch: Launch;
  readonly prefix: string | undefined;
  readonly pin: () => PinnedServer | undefined;
  readonly oauth: OAuth | undefined;
  readonly #options: BackendOptions;
  readonly #server: ServerConfig;
  readonly #guard: Guard;
  readonly #secrets: ReadonlyMap<string, string>;
  readonly #shared: string | undefined;
  readonly #gateways = new LRUCache<string, Route["gateway"]>({ max: MAX_CONVERSATIONS, ttl: REOPEN_MS });

  constructor(name: string, server: ServerConfig, options: BackendOptions) {
    const { config, guard } = options;
    const { command = [], url, credential, oauth } = server;
    const { folder } = config;
    this.name = name;
    this.launch = url === undefined ? { command } : { url: secureUrl(url).href };
    this.prefix = prefixOf(name, config);
    this.pin = followPin(guard.policy.project, this.launch);
    this.oauth = oauth && url !== undefined ? new OAuth(name, url, oauth, folder, guard.changeLogin) : undefined;
    this.#options = options;
    this.#server = server;
    this.#guard = guard.following(
      () => guard.policy,
      (policy) => (this.prefix ? policyFor(policy, this.launch, this.prefix) : withCatalog(policy, this.launch)),
    );
    const sources = Object.entries(credential?.callers ?? {});
    this.#secrets = new Map(sources.map(([caller, source]) => [caller, secretFrom(source, folder)]));
    this.#shared = credential?.shared && secretFrom(credential.shared, folder);
  }

  async routeOf(principal: Principal): Promise<Route> {
    return { principal, backend: this, gateway: this.#gateways.get(principal.key) ?? (await this.#setUp(principal)) };
  }

  async #setUp({ key, conversation: id, caller, token, asksClient }: Principal): Promise<Route["gateway"]> {
    const { config, warn, policyVersion, connect = this.#connectFor(caller.id) } = this.#options;
    const conversation = await this.#guard
      .conversation({ id, caller, bearer: token, wholeContext: config.wholeContext })
      .catch((error: unknown) => {
        // Such as a token for another caller's conversation.
        throw error instanceof SluicegateError && error.code === "input" ? new Rejection(403, error.message) : error;
      });
    const gateway = {
      conversation,
      connect,
      asksClient,
      policyVersion,
      resetCommand: `sluicegate reset --conversation ${shellWord(id)}`,
      warn,
      server: this.launch,
      pin: this.pin,
      prefix: this.prefix,
      folder: config.folder,
      maxMessageBytes: config.limits.messageMb * 1e6,
      routeId: `${this.name} ${key}`,
      underToken: token !== undefined,
      onLog: (line: string): void => warn(`${this.name} says: ${line}`),
    };
    this.#gateways.set(key, gateway);
    return gateway;
  }

  /** The way to the server with this caller's credential, and no one else's. */
  #connectFor(caller: string): Connect {
    const { launch } = this;
    const { credential, env, inherit } = this.#server;
    const secret = this.#secrets.get(caller) ?? this.#shared;
    if (credential && secret === undefined)
      throw new Rejection(403, `The gateway has no credential of yours for ${this.name}. Ask an operator to add one.`);
    if ("url" in launch) {
      const header = credential?.header?.toLowerCase() ?? "authorization";
      const needsScheme = header === "authorization" && !secret?.includes(" ");
      const fixed = credentialOf(secret === undefined ? [] : [[header, needsScheme ? `Bearer ${secret}` : secret]]);
      const source = this.oauth?.sourceFor(caller) ?? { current: async (): Promise<typeof fixed> => fixed };
      return (options): Upstream => new RemoteServer(new URL(launch.url), source, options);
    }
    const passed = Object.entries(process.env).filter(([name]) => HARMLESS.test(name) || inherit?.includes(name));
    const program = {
      ...launch,
      cwd: this.#options.config.folder,
      env: { ...Object.fromEntries(passed), ...env, ...(credential?.env ? { [credential.env]: secret } : {}) },
      secrets: secret !== undefined && secret.length >= 8 ? [secret] : [],
    };
    return (options): Upstream => new ChildServer(program, options);
  }
}
