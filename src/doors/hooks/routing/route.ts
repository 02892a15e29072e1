import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { hasCode, messageOf } from "../../../base/errors.ts";
import { stateFolder } from "../../../base/state-folder.ts";
import type { HookClient, Machine } from "../../../guard/workspace/client-files.ts";
import type { KeeperName } from "../../sandbox/keeper/address.ts";
import { askKeeper, findKeeper, type Question, reachKeeper } from "../../sandbox/keeper/client.ts";
import type { Announcement, Answers } from "../../sandbox/keeper/requests.ts";
import { type RouteState, routeStateOf, setRouteState } from "../../sandbox/keeper/route-state.ts";
import { currentPolicy } from "../checked-policy.ts";
import type { HookEvent } from "../events.ts";
import { isOwnPrefix, PREFIX_VARIABLE } from "../settings/own-commands.ts";
import type { ClientSetup } from "../settings/setup.ts";

export interface RouteOptions {
  readonly client: HookClient;
  /** Absolute. */
  readonly policy: string;
  readonly machine: Machine;
  readonly setup: () => ClientSetup;
}

/** The way from one session of a client to its sandbox. */
export class Route {
  readonly #options: RouteOptions;
  readonly #event: Pick<HookEvent, "type" | "session" | "transcript">;
  readonly #name: KeeperName;
  #state: RouteState | undefined;

  constructor(options: RouteOptions, event: Pick<HookEvent, "type" | "session" | "transcript">) {
    this.#options = options;
    this.#event = event;
    this.#name = { policy: options.policy, conversation: `${options.client}:${event.session}` };
  }

  /** A hook's environment shows the prefix that is really in force, whichever file has set it. */
  get #isInstalled(): boolean {
    const { client, policy, machine, setup } = this.#options;
    const {
      [PREFIX_VARIABLE]: prefix,
      SLUICEGATE_POLICY,
      CLAUDE_CODE_SESSION_ID: session = this.#event.session,
    } = machine.env;
    if (machine.platform === "win32") return false;
    if (client !== "claude-code") return setup().hooks?.policy === policy;
    return isOwnPrefix(prefix) && SLUICEGATE_POLICY === policy && session === this.#event.session;
  }

  /** Undefined if commands are not sent to the sandbox at all. A missing sandbox is tried again at each prompt. */
  async state(): Promise<RouteState | undefined> {
    if (this.#state !== undefined || !this.#isInstalled) return this.#state;
    const known = routeStateOf(this.#name);
    const triesAgain = known?.sandbox === "missing" && ["start", "prompt"].includes(this.#event.type);
    this.#state = known === undefined || triesAgain ? this.#record(await this.#prove()) : known;
    return this.#state;
  }

  #record(state: RouteState): RouteState {
    setRouteState(this.#name, state);
    return state;
  }

  async #prove(): Promise<RouteState> {
    const { fault } = this.#options.setup().sandbox;
    if (fault) return { sandbox: "missing", why: fault.cause };
    try {
      await this.prepare();
      return { sandbox: "proved" };
    } catch (error) {
      // Any other failure could come from what a command has left in the workspace, and must not switch the sandbox off.
      if (!hasCode(error, "no-sandbox") && !hasCode(error, "unsafe-setup")) throw error;
      return { sandbox: "missing", why: messageOf(error).split("\n")[0] ?? "" };
    }
  }

  /** Throws unless the keeper runs, and has a sandbox that has passed its test. */
  async prepare(): Promise<void> {
    await askKeeper(await reachKeeper(this.#name), { type: "prepare", readable: this.#clientsFiles() });
  }

  /** Throws unless the keeper runs, under the policy as it is now. Gives what this command would have to ask. */
  async announce(command: Announcement): Promise<Answers["questions"]> {
    return askKeeper(await reachKeeper(this.#name), { type: "questions", readable: this.#clientsFiles(), ...command });
  }

  /** What a client points its commands at: skills' scripts, and the long outputs of this very session. */
  #clientsFiles(): string[] {
    const { client, machine } = this.#options;
    const { session, transcript } = this.#event;
    const { env, home } = machine;
    const within = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));
    const shared = within(home, ".agents/skills");
    if (client === "codex")
      return [...shared, ...within(env.CODEX_HOME || join(home, ".codex"), "skills", "plugins", "memories")];
    if (client !== "claude-code") return [...shared, ...within(home, `.${client}/skills`)];
    const own = within(
      env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
      "skills",
      "plugins",
      "commands",
      "agents",
      "plans",
    );
    if (transcript === undefined || !/^[\w-]+$/.test(session)) return own;
    const outputs = join(
      env.CLAUDE_CODE_TMPDIR || tmpdir(),
      `claude-${process.getuid?.()}`,
      basename(dirname(transcript)),
    );
    return [...own, join(dirname(transcript), session, "tool-results"), join(outputs, session, "tasks")];
  }

  /** Whether no command can get past the sandbox. Another hook's rewrite would take the place of ours. */
  async isInForce(): Promise<boolean> {
    if ((await this.state())?.sandbox !== "proved") return false;
    const { client, setup, policy } = this.#options;
    if (client === "claude-code" || !setup().otherHooks.some(({ mayRewrite }) => mayRewrite)) return true;
    return currentPolicy(policy, stateFolder()).sandbox.otherHooksKeepCommands === true;
  }

  async leadsToSandbox(): Promise<boolean> {
    return ["proved", "bypassed"].includes((await this.state())?.sandbox ?? "");
  }

  noteBypass(): void {
    this.#state = this.#record({ sandbox: "bypassed" });
  }

  /** Undefined if no keeper runs. Then no command does either. */
  async ask<Q extends Question>(question: Q): Promise<Answers[Q["type"]] | undefined> {
    const keeper = await findKeeper(this.#name);
    return keeper && askKeeper(keeper, question);
  }
}
