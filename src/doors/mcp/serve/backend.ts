import { LRUCache } from "lru-cache";
import { SluicegateError } from "../../../base/errors.ts";
import { secureUrl } from "../../../base/secure-url.ts";
import type { Conversation } from "../../../guard/conversation.ts";
import type { Guard } from "../../../guard/guard.ts";
import { withCatalog } from "../../../guard/policy/catalog.ts";
import type { Launch } from "../../../guard/policy/identity.ts";
import { followPin, type PinnedServer } from "../../../guard/policy/lock.ts";
import { ChildServer } from "../child.ts";
import { credentialOf } from "../http-client.ts";
import { RemoteServer } from "../remote.ts";
import type { Connect, Upstream } from "../upstream.ts";
import { type Config, type ServerConfig, secretFrom } from "./config.ts";
import { OAuth } from "./oauth.ts";
import type { Principal } from "./principals.ts";
import { Rejection } from "./reply.ts";
import { policyFor, prefixOf } from "./server-policy.ts";

const MAX_CONVERSATIONS = 1000;
/** Opening a conversation says whose it is, which an erasure may have removed and a freeze needs. */
const REOPEN_MS = 60_000;
/** All that a command gets of the gateway's environment, unless its entry lists more. */
const HARMLESS =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_[A-Z]+|(?:LOCAL)?APPDATA|COMSPEC|PATHEXT|SYSTEM(?:ROOT|DRIVE)|TEMP|USERPROFILE)$/i;

/** One of the servers behind the address. */
export class Backend {
  readonly name: string;
  readonly launch: Launch;
  readonly folder: string;
  readonly prefix: string | undefined;
  readonly pin: () => PinnedServer | undefined;
  readonly oauth: OAuth | undefined;
  readonly #config: Config;
  readonly #server: ServerConfig;
  readonly #guard: Guard;
  readonly #connect: Connect | undefined;
  readonly #secrets: ReadonlyMap<string, string>;
  readonly #shared: string | undefined;
  readonly #conversations = new LRUCache<string, Conversation>({ max: MAX_CONVERSATIONS, ttl: REOPEN_MS });

  /** Given `connect`, every caller reaches the server in that way. */
  constructor(name: string, server: ServerConfig, config: Config, guard: Guard, connect?: Connect) {
    const { command = [], url, credential, oauth } = server;
    const { folder } = config;
    this.name = name;
    this.folder = folder;
    this.launch = url === undefined ? { command } : { url: secureUrl(url).href };
    this.prefix = prefixOf(name, config);
    this.pin = followPin(guard.policy.project, this.launch);
    this.oauth = oauth && url !== undefined ? new OAuth(name, url, oauth, folder, guard.changeLogin) : undefined;
    this.#config = config;
    this.#server = server;
    this.#guard = guard.withPolicy(
      this.prefix ? policyFor(guard.policy, this.launch, this.prefix) : withCatalog(guard.policy, this.launch),
    );
    this.#connect = connect;
    const sources = Object.entries(credential?.callers ?? {});
    this.#secrets = new Map(sources.map(([caller, source]) => [caller, secretFrom(source, folder)]));
    this.#shared = credential?.shared && secretFrom(credential.shared, folder);
  }

  async conversationOf({ key, conversation: id, caller, token }: Principal): Promise<Conversation> {
    const known = this.#conversations.get(key);
    if (known) return known;
    const conversation = await this.#guard
      .conversation({ id, caller, bearer: token, wholeContext: this.#config.wholeContext })
      .catch((error: unknown) => {
        // Such as a token for another caller's conversation.
        throw error instanceof SluicegateError && error.code === "input" ? new Rejection(403, error.message) : error;
      });
    this.#conversations.set(key, conversation);
    return conversation;
  }

  /** The way to the server with this caller's credential, and no one else's. */
  connectFor(caller: string): Connect {
    if (this.#connect) return this.#connect;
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
      cwd: this.#config.folder,
      env: { ...Object.fromEntries(passed), ...env, ...(credential?.env ? { [credential.env]: secret } : {}) },
      secrets: secret !== undefined && secret.length >= 8 ? [secret] : [],
    };
    return (options): Upstream => new ChildServer(program, options);
  }
}
