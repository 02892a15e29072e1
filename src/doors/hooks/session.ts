import { dirname } from "node:path";
import { DAY_MS } from "../../base/durations.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt, Permit, Ruling } from "../../guard/door.ts";
import { builtIns, catalogEntryFor } from "../../guard/policy/catalog.ts";
import { toolFolderOf } from "../../guard/policy/identity.ts";
import { pinnedServer } from "../../guard/policy/lock.ts";
import { outcomeOfToolResult } from "../../guard/tools/outcome.ts";
import type { HookClient } from "../../guard/workspace/client-files.ts";
import { isList, isObject, type Json, textsIn } from "../../kernel/json.ts";
import type { Outcome } from "../../kernel/result.ts";
import { handOver, takeHandover } from "../mcp/handover.ts";
import type { HookEvent, ToolCall } from "./events.ts";
import type { Stop } from "./replies.ts";
import type { ClientSetup, ConfiguredServer } from "./settings/setup.ts";
import { reading, type Step, type Surroundings } from "./steps.ts";
import { stepsFor } from "./tools.ts";

const RESULT_WAIT_MS = DAY_MS;

/** A step of a call whose result has yet to come. With no permit, the client is asking its user. */
interface Pending {
  readonly attempt: Attempt;
  readonly permit: Permit | undefined;
}

const isCalled = ({ name, launch }: ConfiguredServer, server: string): boolean =>
  // Clients replace what a tool's name cannot hold. Cursor gives an address or a command in place of the name.
  [name, name.replace(/[^\w-]/g, "_"), "url" in launch ? launch.url : launch.command.join(" ")].includes(server);

const outcomeOfMcp = (result: Json): Outcome => {
  if (isList(result) && result.every(isObject)) return outcomeOfToolResult({ content: result });
  return isObject(result) && isList(result.content)
    ? outcomeOfToolResult(result)
    : { texts: textsIn(result), opaque: true };
};

const stopFor = (rulings: readonly Ruling[]): Stop | undefined => {
  const refusals = rulings.flatMap((ruling) => (ruling.verdict === "deny" ? [ruling.refusal.message] : []));
  if (refusals.length > 0) return { verdict: "deny", text: refusals.join("\n\n") };
  const questions = rulings.flatMap((ruling) => {
    if (ruling.verdict !== "ask") return [];
    const standing = `\nTo allow this destination for the conversation or the project: sluicegate approve ${ruling.id}`;
    return [ruling.question.text + (ruling.question.scopes.length > 1 ? standing : "")];
  });
  return questions.length > 0 ? { verdict: "ask", text: `Sluicegate: ${questions.join("\n\n")}` } : undefined;
};

export interface Situation {
  readonly client: HookClient;
  readonly setup: () => ClientSetup;
  readonly around: Surroundings;
  /** The event comes from inside a sandbox, where any code could have sent it. */
  readonly isForgeable: boolean;
  /** Tells the sandbox of the files that a tool opens. Gives those that are the conversation's own temporary files. */
  readonly shareFiles?: ((paths: readonly string[], writes: boolean) => Promise<readonly string[]>) | undefined;
}

/** One event of a client's session, put to its conversation. */
export class Session {
  readonly #client: HookClient;
  readonly #conversation: Conversation;
  /** Reading the client's configs takes a while, and most calls need nothing from them. */
  readonly #setup: () => ClientSetup;
  readonly #around: Surroundings;
  readonly #isForgeable: boolean;
  readonly #shareFiles: Situation["shareFiles"];

  constructor(conversation: Conversation, { client, setup, around, isForgeable, shareFiles }: Situation) {
    this.#shareFiles = shareFiles;
    this.#isForgeable = isForgeable;
    this.#client = client;
    this.#conversation = conversation;
    this.#setup = setup;
    this.#around = around;
  }

  /** The model has read every server's descriptions and every skill's summary before any hook fires. */
  async start(): Promise<void> {
    const { servers, skills } = this.#setup();
    // A gateway goes by the lock beside its own policy, which need not be the workspace's.
    const isHeldToItsPin = ({ launch, gatewayPolicy }: ConfiguredServer): boolean =>
      gatewayPolicy !== undefined && pinnedServer(dirname(gatewayPolicy), launch) !== undefined;
    if (skills.length > 0 || servers.some((server) => !server.disabled && !isHeldToItsPin(server)))
      await this.#conversation.sawUntrusted("an unpinned server or skill", [], "public");
  }

  async prompt({ words, others, files }: HookEvent & { type: "prompt" }): Promise<void> {
    if (words !== "") await this.#conversation.request({ request: words });
    if (others.length > 0) await this.#conversation.sawUntrusted("text beside the prompt", others);
    const { door } = this.#conversation;
    for (const attempt of this.#builtIn(files.map((file) => reading(this.#around, file))))
      await door.observe((await door.replay(attempt)).permit, {});
  }

  async before({ call, canAsk }: HookEvent & { type: "before" }): Promise<Stop | undefined> {
    const { door } = this.#conversation;
    const rulings: Ruling[] = [];
    const pending: Pending[] = [];
    for (const attempt of await this.#withTemporaryFiles(this.#attemptsFor(call))) {
      const ruling = await door.decide(attempt, canAsk ? "ask-later" : "refuse-with-id");
      const permit = ruling.verdict === "allow" ? ruling.permit : undefined;
      // Labelled now, as a later step of this script may carry the result, and a client may lose the event that brings it.
      if (permit) await door.observe(permit, {});
      rulings.push(ruling);
      pending.push({ attempt, permit });
    }
    const stop = stopFor(rulings);
    if (stop?.verdict === "deny") return stop;
    await door.handoffs.leave(["result", door.id, call.key], pending, RESULT_WAIT_MS);
    // Any code in our sandbox can send an event, so there it must not vouch for a call at a gateway outside.
    for (const { attempt, permit } of this.#isForgeable ? [] : pending)
      for (const { launch } of this.#serversOf(call)) await handOver(door, launch, attempt, permit);
    return stop;
  }

  async after({ call, result, failed }: HookEvent & { type: "after" }): Promise<void> {
    const conversation = this.#conversation;
    const texts = textsIn(result);
    const { door } = conversation;
    const [pending] = await door.handoffs.take<Pending[]>(["result", door.id, call.key]);
    if (pending === undefined) await conversation.sawUntrusted(call.tool, texts);
    for (const [index, { attempt, permit: given }] of (pending ?? []).entries()) {
      // It ran, so the person whom the client asked said yes.
      const ruling = given ? undefined : await door.decide(attempt, { answer: "once" });
      const permit = ruling?.verdict === "allow" ? ruling.permit : given;
      const outcome =
        call.server === undefined || failed
          ? { texts: index === 0 ? texts : [], irregular: failed }
          : outcomeOfMcp(result);
      if (permit) await door.observe(permit, outcome);
      else await conversation.sawUntrusted(call.tool, texts);
      for (const { launch } of this.#serversOf(call)) await takeHandover(door, launch, attempt);
    }
  }

  /** A command could write such a file too, so a tool needs no grant for it. */
  async #withTemporaryFiles(attempts: Attempt[]): Promise<Attempt[]> {
    const onFiles = attempts.filter(({ tool, defect }) => /^file\./.test(tool) && defect === undefined);
    if (!this.#around.contained || onFiles.length === 0) return attempts;
    const writes = onFiles.some(({ tool }) => !tool.startsWith("file.read"));
    const own = await this.#shareFiles?.(
      onFiles.map(({ args }) => String(args.path)),
      writes,
    );
    return attempts.map((attempt) => {
      const {
        tool,
        args: { path = null },
      } = attempt;
      const isOwn = tool === "file.write" && typeof path === "string" && own?.includes(path);
      return isOwn
        ? { ...attempt, grant: { tool, args: { path: path.replaceAll("*", "\\*") }, from: "policy", id: "temporary" } }
        : attempt;
    });
  }

  #builtIn(steps: readonly Step[]): Attempt[] {
    const { contracts } = builtIns();
    return steps.map(({ differs, ...step }) => {
      const contract = contracts.get(step.tool);
      return { ...step, fallback: contract && { ...contract, ...differs } };
    });
  }

  #serversOf({ server }: ToolCall): ConfiguredServer[] {
    return server === undefined ? [] : this.#setup().servers.filter((each) => isCalled(each, server));
  }

  /** If two configured servers go by the name and differ, there is no telling whose contract applies. */
  #attemptsFor(call: ToolCall): Attempt[] {
    const { tool, input, server } = call;
    if (server === undefined) return this.#builtIn(stepsFor(this.#client, this.#around, tool, input));
    const launches = this.#serversOf(call).map(({ launch }) => launch);
    const [entry, ...others] = launches.map(catalogEntryFor);
    const fallback = others.every((other) => other?.id === entry?.id) ? entry?.contracts.get(tool) : undefined;
    const { cwd } = this.#around;
    const isRemote = launches.length > 0 && launches.every((launch) => toolFolderOf(launch, cwd) === null);
    // A server's tool must not borrow the grants of a built-in one.
    const defect = builtIns().contracts.has(tool) ? "error" : undefined;
    return [{ tool, args: input, fallback, toolFolder: isRemote ? null : cwd, defect }];
  }
}
