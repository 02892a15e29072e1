import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, relative } from "node:path";
import type { Readable, Writable } from "node:stream";
import { HOUR_MS } from "../../../base/durations.ts";
import { messageOf, SluicegateError } from "../../../base/errors.ts";
import { printable } from "../../../base/printable.ts";
import { realPlace } from "../../../guard/workspace/real-place.ts";
import { runsOutsideByName } from "../../../guard/workspace/runs-later.ts";
import { foresee } from "../../egress/foresee.ts";
import type { Wishes } from "../blueprint.ts";
import { Enclosure, type Running } from "../enclosure.ts";
import { holds, isReadOnly } from "../files/layout.ts";
import { programFiles } from "../files/needs.ts";
import { OwnFiles } from "../files/own-files.ts";
import { asBytes } from "../files/survey.ts";
import { noteOpened } from "../openings.ts";
import { type Ending, type Frames, framesIn, nextMessage, sendMessage } from "../process/protocol.ts";
import type { Maker } from "../watch.ts";
import type { KeeperName } from "./address.ts";
import { runsOnly, withTicket } from "./claude-script.ts";
import { Commands } from "./commands.ts";
import { Edits } from "./edits.ts";
import { Notices } from "./notices.ts";
import { ForwardedPorts } from "./ports.ts";
import type { Announcement, Answer, Answers, Join, Request, Ticket } from "./requests.ts";
import { TemporaryFiles } from "./temporary-files.ts";
import { Tickets } from "./tickets.ts";

const TICK_MS = 250;
/** A sandbox in which nothing runs is ended, so that what the user then changes is known to be theirs. */
const LINGERS_MS = 1000;
/** A new one waits this long for the next command. */
const SPARE_MS = 30_000;
const [IDLE_MS, ABANDONED_MS] = [HOUR_MS / 4, 24 * HOUR_MS];

/** Runs one conversation's commands, and answers its hooks. */
export class Keeper {
  readonly #name: KeeperName;
  readonly #folder: string;
  readonly #end: () => void;
  readonly #env = { ...process.env };
  readonly #tickets: Tickets;
  readonly #edits = new Edits();
  readonly #own: OwnFiles;
  readonly #notices = new Notices();
  readonly #commands = new Commands(this.#notices);
  readonly #ports = new ForwardedPorts((line) => this.#commands.notify(line));
  readonly #temporary = new TemporaryFiles();
  /** The requests that are being served. */
  #serving = 0;
  #enclosure: Promise<Enclosure> | undefined;
  #wishes: Wishes = { env: {}, readable: [] };
  #lastHeard = performance.now();
  #lastBusy = performance.now();
  /** The client may be waiting for its user, before it starts a command that has a ticket. */
  #awaitsCommand = false;
  #isClosed = false;

  constructor(name: KeeperName, folder: string, end: () => void) {
    this.#name = name;
    this.#folder = folder;
    this.#end = end;
    this.#own = new OwnFiles(realPlace(dirname(name.policy)));
    this.#tickets = new Tickets(folder, (id, input, output) => void this.#answer(input, output, id));
    void this.#keepWatch();
  }

  /** The enclosure for the policy as it is now. */
  #open(): Promise<Enclosure> {
    const reopen = async (): Promise<Enclosure> => {
      const before = await previous?.catch(() => undefined);
      if (before && !before.isOutdated && !(await before.hasNewOpenings())) return before;
      await before?.leave();
      const isBusy = this.#edits.isPaused || (await before?.inUse?.sandbox.status())?.busy;
      if (isBusy) await before?.stop({ cause: "what commands may reach has changed", showedSecret: false });
      await before?.close();
      const parts = {
        own: this.#own,
        env: this.#env,
        folder: this.#folder,
        maker: (): Maker => this.#commands.maker(realPlace(dirname(this.#name.policy))),
      };
      return Enclosure.open({ ...this.#name, ...parts, notify: (line): void => this.#commands.notify(line) });
    };
    if (this.#isClosed) return Promise.reject(new Error("the conversation has ended"));
    const previous = this.#enclosure;
    this.#enclosure = reopen();
    return this.#enclosure;
  }

  async #keepWatch(): Promise<void> {
    while (!this.#isClosed) {
      await new Promise((resolve) => setTimeout(resolve, TICK_MS));
      await this.#lookAround().catch(() => undefined);
    }
  }

  async #lookAround(): Promise<void> {
    const enclosure = await this.#enclosure?.catch(() => undefined);
    const sandbox = enclosure?.inUse?.sandbox;
    const edits = this.#edits;
    const status = edits.isPaused ? undefined : await sandbox?.status();
    if (edits.isPaused) return;
    const { busy, ports } = status ?? { busy: false, ports: [] };
    this.#ports.match(ports, sandbox);
    if (busy || this.#commands.count > 0) this.#lastBusy = performance.now();
    const [unheard, idle] = [performance.now() - this.#lastHeard, performance.now() - this.#lastBusy];
    const isWanted = (): boolean => this.#serving > 0;
    if (unheard > ABANDONED_MS || (Math.min(unheard, idle) > IDLE_MS && !this.#awaitsCommand)) return this.#end();
    if (Math.min(unheard, idle) > SPARE_MS) return enclosure?.stop(undefined, isWanted);
    if (idle > LINGERS_MS) await enclosure?.recycle(isWanted);
  }

  serve(connection: Socket): Promise<void> {
    return this.#answer(connection, () => connection);
  }

  async #answer(input: Readable, openOutput: () => Writable, piped?: string): Promise<void> {
    const frames = framesIn(input);
    let output: Writable | undefined;
    try {
      const request = await nextMessage<Request>(frames);
      // Pipes are reached from the client's own sandbox, so they serve nothing but their ticket.
      if (request === undefined || (piped !== undefined && request.type !== "join")) return;
      output = openOutput().on("error", () => undefined);
      this.#lastHeard = performance.now();
      this.#awaitsCommand = request.type === "ticket";
      this.#serving++;
      const work =
        request.type === "join"
          ? this.#join(piped === undefined ? request : { ...request, script: undefined, ticket: piped }, frames, output)
          : this.#handle(request);
      const answer: Answer = await work.then(
        (value) => ({ value }),
        (error: unknown) => ({
          problem: messageOf(error),
          code: error instanceof SluicegateError ? error.subcode : undefined,
        }),
      );
      this.#serving--;
      await sendMessage(output, answer);
      if (request.type === "close") this.#end();
    } catch {
      // The caller has gone, or is not one of ours.
    } finally {
      output?.end();
      if (input !== (output as unknown)) input.destroy();
    }
  }

  async #handle(request: Exclude<Request, Join>): Promise<Answers[keyof Answers]> {
    switch (request.type) {
      case "prepare":
        this.#wish({ ...this.#wishes, readable: request.readable });
        await (await this.#open()).prepare(this.#wishes);
        return null;
      case "questions":
        this.#wish({ ...this.#wishes, readable: request.readable });
        return this.#questionsFor(request);
      case "ticket":
        return this.#tickets.issue(request.ticket, request.piped);
      case "editing":
        await this.#edits.begin(request.call, await this.#open());
        return null;
      case "prompted":
        await this.#edits.resume();
        return null;
      case "opening":
        return this.#beforeFileTool(request.paths, request.writes);
      case "finished":
        await this.#edits.end(request.call);
        this.#own.stopExpecting(request.ran);
        // It ran, so the person said yes, also if its ticket has not come.
        await this.#honour(request.ran ? this.#tickets.lastOf(request.call) : undefined);
        return this.#notices.takeForUser();
      case "close":
        await this.close();
        return null;
    }
  }

  async #questionsFor({ command, addresses }: Announcement): Promise<Answers["questions"]> {
    const { conversation, egress } = await this.#open();
    const unanswered = this.#commands.unansweredFor(command);
    const questions =
      unanswered.length === 0 ? [] : (await egress.waiting()).filter(({ id }) => unanswered.includes(id));
    for (const { method, url } of addresses) {
      const ruling = await foresee(conversation, method, url);
      if (ruling?.verdict === "ask" && ruling.id && !questions.some(({ id }) => id === ruling.id))
        questions.push({ id: ruling.id, text: ruling.question.text });
    }
    return questions;
  }

  /** Passes on the yes that a person gave in the client's own prompt. */
  async #honour(ticket: Ticket | undefined): Promise<void> {
    if (ticket?.opens?.length) await noteOpened((await this.#open()).conversation.door, ticket.opens);
    if (ticket?.approves?.length) await (await this.#open()).egress.approve(ticket.approves);
  }

  #wish(wishes: Wishes): void {
    this.#wishes = { ...wishes, readable: [...new Set([...this.#wishes.readable, ...wishes.readable])] };
  }

  async #join(request: Join, frames: Frames, output: Writable): Promise<Ending | "outside"> {
    const { ticket: id = "", script: given } = request;
    const used = this.#tickets.use(id);
    const ticket = given === undefined || (used && runsOnly(given, withTicket(used.command, id))) ? used : undefined;
    const script = given ?? ticket?.command;
    if (script === undefined) throw new Error("this command's ticket has been used");
    this.#own.stopExpecting(false);
    if (ticket?.outside) return "outside";
    await this.#honour(ticket);
    const enclosure = await this.#open();
    const programs = [request.shell, request.env.CLAUDE_CODE_EXECPATH ?? request.shell];
    const readable = programs.flatMap((program) => programFiles(program, enclosure.machine));
    this.#wish({ env: request.env, readable, onlyReads: request.onlyReads });
    const ending = await this.#commands.run({ request, script, frames, output }, enclosure, () =>
      this.#enter(enclosure),
    );
    this.#lastBusy = performance.now();
    return ending;
  }

  async #enter(enclosure: Enclosure): Promise<Running> {
    await this.#edits.settled();
    const running = await enclosure.enter(this.#wishes);
    // An edit may have begun while the sandbox was being built, and found nothing to pause.
    await this.#edits.settled();
    await this.#temporary.copyIn(running);
    return running;
  }

  /** Gives those of the paths that are the conversation's own temporary files. */
  async #beforeFileTool(paths: readonly string[], writes: boolean): Promise<string[]> {
    const enclosure = await this.#open();
    const { files, inUse } = enclosure;
    for (const path of writes ? paths.filter((each) => holds(files.root, each)) : []) {
      const name = relative(files.root, path);
      const isMounted = inUse && (isReadOnly(inUse.layout, path) || inUse.layout.secrets.includes(path));
      // What the tool writes would be taken for a command's doing, or would lift a mount.
      if (inUse && (isMounted || runsOutsideByName(name)) && !isReadOnly(inUse.layout, dirname(path)))
        await enclosure.stop(
          this.#edits.isPaused || (await inUse.sandbox.status()).busy
            ? { cause: `${printable(name)} is about to be edited`, showedSecret: false }
            : undefined,
        );
      // The model wrote it, so there is nothing in it to hide.
      else if (!existsSync(path) && !runsOutsideByName(name)) this.#own.expect(asBytes(path));
    }
    const outside = paths.filter((path) => holds("/tmp", path) && !holds(files.root, path));
    if (process.platform !== "linux" || outside.length === 0) return [];
    const running = await this.#enter(enclosure);
    const own = outside.filter((path) => this.#temporary.claim(path, running.layout));
    for (const path of own) await this.#temporary.copyOut(path, running);
    return own;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#tickets.cancelAll();
    await this.#edits.resume();
    const last = this.#enclosure;
    this.#enclosure = undefined;
    await (await last?.catch(() => undefined))?.close();
  }
}
