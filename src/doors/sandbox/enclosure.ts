import { readFileSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { basename, join } from "node:path";
import type { Duplex } from "node:stream";
import { messageOf } from "../../base/errors.ts";
import { stateFolder } from "../../base/state-folder.ts";
import type { Conversation } from "../../guard/conversation.ts";
import { type Guard, openGuard } from "../../guard/guard.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { type Machine, thisMachine } from "../../guard/workspace/client-files.ts";
import { realPlace, searchPathOutside } from "../../guard/workspace/real-place.ts";
import { type Egress, startEgress } from "../egress/proxy.ts";
import { type Blueprint, drawBlueprint, type Wishes } from "./blueprint.ts";
import { buildSandbox, type Scratch, scratchIn } from "./build.ts";
import type { Layout } from "./files/layout.ts";
import type { OwnFiles } from "./files/own-files.ts";
import { releasePlaces } from "./files/placeholders.ts";
import { ProjectFiles } from "./files/project-files.ts";
import { noteSwept, noteUnswept, postJanitor, recover } from "./files/recovery.ts";
import { recordUpstream, trustOnly } from "./files/repository.ts";
import { detachHardLinks } from "./hard-links.ts";
import { type Opening, openingsOf } from "./openings.ts";
import { probe } from "./probe.ts";
import { PROXY_PORT } from "./process/protocol.ts";
import { requireSandbox } from "./process/runtime.ts";
import type { Sandbox } from "./process/sandbox.ts";
import { type Breach, type Maker, Watch } from "./watch.ts";

const TICK_MS = 200;
/** Walking a large workspace takes a while, so at most a tenth of the time goes on it. */
const REST_FOR_EACH_MS = 10;
const IS_MAC = process.platform === "darwin";

export interface EnclosureOptions {
  readonly policy: string;
  readonly conversation: string | undefined;
  /** The real environment. */
  readonly env: NodeJS.ProcessEnv;
  /** A private folder outside, for its temporary files. */
  readonly folder: string;
  /** Is told, in one line, what was blocked, renamed or stopped. */
  readonly notify: (line: string) => void;
  /** How long a request waits for a person's answer. */
  readonly holdMs?: number | undefined;
  readonly own: OwnFiles;
  readonly maker: () => Maker;
  /** For a single command with this process's stdio: the servers that it gets beside the proxy. */
  readonly single?: (conversation: Conversation, machine: Machine) => ReadonlyMap<number, Server>;
}

export interface Running {
  readonly sandbox: Sandbox;
  readonly layout: Layout;
  /** All the variables that a command gets. */
  readonly environment: (outside: NodeJS.ProcessEnv) => NodeJS.ProcessEnv;
}

interface Built extends Running {
  readonly blueprint: Blueprint;
  readonly watch: Watch;
  /** Until a command has run in it, whatever changes on the disk is the user's own doing. */
  isUsed: boolean;
}

interface Parts extends Pick<Enclosure, "files" | "conversation" | "machine"> {
  readonly guard: Guard;
  readonly policyText: string;
  readonly openings: readonly Opening[];
}

/** A conversation's guard, its egress proxy, and the sandbox in which its commands run at present. */
export class Enclosure {
  readonly files: ProjectFiles;
  readonly scratch: Scratch;
  readonly conversation: Conversation;
  readonly machine: Machine;
  /** Why the last sandbox was stopped against its commands' will. */
  lastBreach: Breach | undefined;
  readonly #options: EnclosureOptions;
  readonly #guard: Guard;
  readonly #policyFile: string;
  readonly #policyText: string;
  readonly #openings: readonly Opening[];
  readonly #dismissJanitor: () => void;
  readonly #timer = setInterval(() => this.#tick(), TICK_MS).unref();
  #egress: Egress | undefined;
  #built: Built | undefined;
  #isProven = false;
  #queue: Promise<unknown> = Promise.resolve();
  #nextWalk = 0;
  #isTicking = false;

  private constructor(options: EnclosureOptions, parts: Parts) {
    this.files = parts.files;
    this.conversation = parts.conversation;
    this.machine = parts.machine;
    this.scratch = scratchIn(options.folder);
    this.#options = options;
    this.#guard = parts.guard;
    this.#policyFile = join(parts.files.root, basename(options.policy));
    this.#policyText = parts.policyText;
    this.#openings = parts.openings;
    this.#dismissJanitor = postJanitor(parts.files.root);
  }

  /** It changes this process's environment, so a process serves one project. */
  static async open(options: EnclosureOptions): Promise<Enclosure> {
    const policy = loadPolicy(options.policy);
    const policyText = readFileSync(options.policy, "utf8");
    const machine = { ...thisMachine(), env: options.env, cwd: policy.project };
    const guard = await openGuard(policy);
    let enclosure: Enclosure | undefined;
    try {
      // A command reads the workspace with no call to the guard.
      const conversation = await guard.conversation({ id: options.conversation, wholeContext: false });
      const openings = await openingsOf(conversation.door);
      const files = new ProjectFiles(
        policy,
        join(policy.project, basename(options.policy)),
        machine,
        openings,
        options.own,
      );
      // This process starts programs outside the sandbox, so it must find none that could be written from inside.
      process.env.PATH = searchPathOutside(files.writable);
      requireSandbox();
      trustOnly(files.repository, join(stateFolder(), "no-index"));
      for (const notice of await recover(files.root)) options.notify(notice);
      enclosure = new Enclosure(options, { guard, policyText, openings, files, conversation, machine });
      await enclosure.#startEgress();
      return enclosure;
    } catch (error) {
      await (enclosure ?? guard).close();
      throw error;
    }
  }

  async #startEgress(): Promise<void> {
    this.#egress = await startEgress({
      guard: this.#guard,
      conversation: this.conversation,
      env: this.#options.env,
      notify: this.#options.notify,
      listen: IS_MAC,
      holdMs: this.#options.holdMs,
      writable: this.files.writable,
      beforeRequest: (): Promise<void> => this.#inTurn(() => this.#inspect(false)),
      connectInside: (port): Promise<Duplex | undefined> =>
        this.#built && port !== PROXY_PORT ? this.#built.sandbox.connect(port) : Promise.resolve(undefined),
    });
  }

  get egress(): Egress {
    return this.#egress as Egress;
  }

  /** The sandbox, if a command has run in it. */
  get inUse(): Running | undefined {
    return this.#built?.isUsed ? this.#built : undefined;
  }

  /** Once the policy has changed, this enclosure has to be closed. */
  get isOutdated(): boolean {
    try {
      return readFileSync(this.#policyFile, "utf8") !== this.#policyText;
    } catch {
      return true;
    }
  }

  /** Then too it has to be closed. */
  async hasNewOpenings(): Promise<boolean> {
    return (await openingsOf(this.conversation.door)).length !== this.#openings.length;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  #tick(): void {
    if (this.#isTicking || !this.#built?.isUsed) return;
    this.#isTicking = true;
    void this.#inTurn(() => this.#inspect(performance.now() > this.#nextWalk))
      .catch((error: unknown) => this.#options.notify(`the sandbox's files cannot be checked: ${messageOf(error)}`))
      .finally(() => {
        this.#isTicking = false;
      });
  }

  async #inspect(walks: boolean): Promise<void> {
    const built = this.#built;
    if (!built?.isUsed) return;
    let breach = built.watch.replacement();
    if (!breach && this.isOutdated) breach = { cause: "the policy has changed", showedSecret: false };
    try {
      if (!breach && walks) breach = this.#walk(built);
    } catch (error) {
      breach = { cause: messageOf(error), showedSecret: false };
    }
    if (breach || !built.sandbox.isRunning) await this.#stop(breach);
  }

  #walk({ watch }: Built): Breach | undefined {
    const began = performance.now();
    const { notices, breach } = watch.inspect(this.#options.maker());
    this.#nextWalk = began + REST_FOR_EACH_MS * (performance.now() - began);
    for (const notice of notices) this.#options.notify(notice);
    return breach;
  }

  async #stop(given?: Breach): Promise<void> {
    const built = this.#built;
    if (built === undefined) return;
    this.lastBreach = given;
    await built.sandbox.stop();
    this.#built = undefined;
    if (!built.isUsed) return;
    const { notify } = this.#options;
    if (given)
      notify(`${given.cause}, so the sandbox was stopped, with all that ran in it. Start those commands again`);
    const replaced = built.watch.replacement();
    for (const notice of built.watch.finish()) notify(notice);
    const shown = [given, replaced, this.#walk(built)].find((breach) => breach?.showedSecret);
    noteSwept(this.files.root);
    if (shown === undefined) return;
    await this.conversation.door.sawSecret("a secret file that commands could read");
    notify(`${shown.cause}, and a running command could read it. From now on this conversation asks at every exit`);
  }

  #assemble(blueprint: Blueprint, sandbox: Sandbox, watch: Watch): Built {
    return {
      blueprint,
      sandbox,
      watch,
      layout: blueprint.plan.layout,
      environment: blueprint.environment,
      isUsed: false,
    };
  }

  #watchOver({ plan, searchFolders }: Blueprint): Watch {
    return new Watch(this.files, plan, searchFolders);
  }

  async #start(blueprint: Blueprint): Promise<Built> {
    const { single, folder, notify } = this.#options;
    // Before the mounts are made, so that a file which is replaced meanwhile does not pass for the protected one.
    const watch = this.#watchOver(blueprint);
    const proxy = createServer({ allowHalfOpen: true }, (socket) => this.egress.accept(socket));
    const servers = new Map([
      ...(IS_MAC ? [] : [[PROXY_PORT, proxy] as const]),
      ...(single?.(this.conversation, this.machine) ?? []),
    ]);
    const home = realPlace(this.machine.home);
    const sandbox = await buildSandbox({
      ...blueprint,
      scratch: this.scratch,
      home,
      servers,
      inheritsStdio: single !== undefined,
    });
    if (!this.#isProven) {
      await probe(sandbox, this.#policyFile, folder).catch(async (error: unknown) => {
        await sandbox.stop();
        throw error;
      });
      for (const notice of blueprint.notices) notify(notice);
    }
    this.#isProven = true;
    return this.#assemble(blueprint, sandbox, watch);
  }

  /** A sandbox that fits the disk as it is now: the spare one, if that still does. */
  async #build(wishes: Wishes): Promise<Built> {
    const { files, scratch, egress, machine } = this;
    const blueprint = drawBlueprint({ policy: this.#guard.policy, machine, files, scratch, egress }, wishes);
    const [spare, watch] = [this.#built, this.#watchOver(blueprint)];
    if (spare?.blueprint.fingerprint === blueprint.fingerprint && spare.sandbox.isRunning && !spare.watch.replacement())
      return this.#assemble(blueprint, spare.sandbox, watch);
    await this.#stop();
    return this.#start(blueprint);
  }

  #detachHardLinks({ layout }: Built): void {
    const { hidden, readOnly, secrets } = layout;
    for (const folder of this.files.writable) detachHardLinks(folder, [...hidden, ...readOnly, ...secrets]);
  }

  /** Starts a sandbox ahead of the next command. Throws if none can be proved to work. */
  prepare(wishes: Wishes): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#built?.isUsed) return;
      this.#built = await this.#build(wishes);
      this.#detachHardLinks(this.#built);
    });
  }

  /** Gives the sandbox for a command that is about to start. */
  enter(wishes: Wishes): Promise<Running> {
    return this.#inTurn(async () => {
      await this.#inspect(true);
      if (this.#built?.isUsed && this.#built.blueprint.onlyReads !== (wishes.onlyReads === true))
        await this.#stop({ cause: "the client has changed what commands may write", showedSecret: false });
      const built = this.#built?.isUsed ? this.#built : await this.#build(wishes);
      this.#built = built;
      this.#detachHardLinks(built);
      if (built.isUsed) return built;
      noteUnswept({ baseline: built.watch.baseline, firstProcess: built.sandbox.firstProcess });
      built.isUsed = true;
      built.watch.listen(() => this.#tick());
      return built;
    });
  }

  /** Deals with what a command has left, before anything outside can act on it. */
  leave(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#inspect(true);
      if (this.#built?.blueprint.onlyReads === false) recordUpstream(this.files.repository);
    });
  }

  /** Replaces a used sandbox by a spare one like it. That makes no file in the project, which may be on its way out. */
  recycle(isWanted: () => boolean): Promise<void> {
    return this.#inTurn(async () => {
      const used = this.#built;
      if (isWanted() || !used?.isUsed) return;
      await this.#stop();
      if (!this.isOutdated && !used.watch.replacement()) this.#built = await this.#start(used.blueprint);
    });
  }

  /** Ends the sandbox, unless `isWanted` says otherwise by the time its turn comes. */
  stop(breach?: Breach, isWanted = (): boolean => false): Promise<void> {
    return this.#inTurn(async () => {
      if (isWanted()) return;
      await this.#stop(breach);
      releasePlaces(this.files.root);
    });
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.stop();
    this.#dismissJanitor();
    await this.#egress?.close();
    await this.#guard.close();
  }
}
