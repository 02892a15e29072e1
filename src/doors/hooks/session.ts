import { dirname } from "node:path";
import { DAY_MS } from "../../base/durations.ts";
import { outcomeOfToolResult } from "../../base/values.ts";
import { contractFor, type Ruling } from "../../guard/calls/decide-call.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt, Permit } from "../../guard/door.ts";
import { builtIns, catalogEntryFor } from "../../guard/policy/catalog.ts";
import { pinnedServer } from "../../guard/policy/lock.ts";
import { filesNamedIn } from "../../guard/secrets/files.ts";
import { secretFinder } from "../../guard/secrets/known-values.ts";
import { handOver, shelve, take, takeHandover } from "../../guard/state/handoffs.ts";
import type { HookClient } from "../../guard/workspace/client-files.ts";
import { changesState } from "../../kernel/contract.ts";
import { isList, isObject, type Json, textsIn } from "../../kernel/json.ts";
import { secret } from "../../kernel/label.ts";
import type { Outcome } from "../../kernel/result.ts";
import type { HookEvent, ToolCall } from "./events.ts";
import type { Stop } from "./replies.ts";
import type { ClientSetup, ConfiguredServer } from "./settings/setup.ts";
import { reading, type Step, type Surroundings, writing } from "./steps.ts";
import { stepsFor } from "./tools.ts";

const RESULT_WAIT_MS = DAY_MS;
const HANDOVER_WAIT_MS = 10 * 60 * 1000;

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

/** One event of a client's session, put to its conversation. */
export class Session {
  readonly #client: HookClient;
  readonly #conversation: Conversation;
  /** Reading the client's configs takes a while, and most calls need nothing from them. */
  readonly #setup: () => ClientSetup;
  readonly #around: Surroundings;

  constructor(client: HookClient, conversation: Conversation, setup: () => ClientSetup, around: Surroundings) {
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
    for (const file of files) {
      const { permit } = await this.#conversation.check(this.#builtIn([reading(this.#around, file)])[0] as Attempt, {
        how: "never",
      });
      if (permit) await this.#conversation.observe(permit, {});
    }
    await this.#noteSecretsIn(others, "the prompt");
  }

  async before({ call, canAsk }: HookEvent & { type: "before" }): Promise<Stop | undefined> {
    const conversation = this.#conversation;
    const rulings: Ruling[] = [];
    const pending: Pending[] = [];
    for (const attempt of this.#attemptsFor(call)) {
      const ruling = await conversation.check(attempt, { how: canAsk ? "park" : "refuse" });
      const permit = ruling.verdict === "allow" ? ruling.permit : undefined;
      // Labelled now, as a later step of this script may carry the result, and a client may lose the event that brings it.
      if (permit) await conversation.observe(permit, {});
      rulings.push(ruling);
      pending.push({ attempt, permit });
    }
    const stop = stopFor(rulings);
    if (stop?.verdict === "deny") return stop;
    await conversation.transact(async (rows) => {
      shelve(rows, ["result", conversation.id, call.key], pending, RESULT_WAIT_MS);
      // Any code in our sandbox can send an event, so there it must not vouch for a call at a gateway outside.
      for (const { attempt, permit } of this.#around.contained ? [] : pending)
        for (const { launch } of this.#serversOf(call))
          handOver(rows, launch, attempt, { conversation: conversation.id, permit }, HANDOVER_WAIT_MS);
    });
    return stop;
  }

  async after({ call, result, failed }: HookEvent & { type: "after" }): Promise<void> {
    const conversation = this.#conversation;
    const texts = textsIn(result);
    const pending = await conversation.transact((rows) => take<Pending[]>(rows, ["result", conversation.id, call.key]));
    if (pending === undefined) await conversation.sawUntrusted(call.tool, texts);
    for (const [index, { attempt, permit: given }] of (pending ?? []).entries()) {
      // It ran, so the person whom the client asked said yes.
      const permit = given ?? (await conversation.check(attempt, { how: "answered", scope: "once" })).permit;
      const outcome =
        call.server === undefined || failed
          ? { texts: index === 0 ? texts : [], irregular: failed }
          : outcomeOfMcp(result);
      if (permit) await conversation.observe(permit, outcome);
      else await conversation.sawUntrusted(call.tool, texts);
      for (const { launch } of this.#serversOf(call))
        await conversation.transact((rows) => takeHandover(rows, launch, attempt));
    }
    await this.#noteSecretsIn(texts, call.tool);
  }

  /** A search or a failing test can print a secret from a file that was never opened by name. */
  async #noteSecretsIn(texts: readonly string[], source: string): Promise<void> {
    if (secretFinder(this.#around.workspace.root)(texts.join("\n"))) await this.sawSecret(source);
  }

  async sawSecret(source: string): Promise<void> {
    await this.#conversation.transact(async (rows) => {
      const origin = rows.nextOrigin(source);
      rows.see(secret(origin), origin);
    });
  }

  #builtIn(steps: readonly Step[]): Attempt[] {
    const { contracts } = builtIns();
    return steps.map((step) => ({ ...step, fallback: contracts.get(step.tool) }));
  }

  #serversOf({ server }: ToolCall): ConfiguredServer[] {
    return server === undefined ? [] : this.#setup().servers.filter((each) => isCalled(each, server));
  }

  /** If two configured servers go by the name and differ, there is no telling whose contract applies. */
  #forServer(call: ToolCall): Attempt[] {
    const { tool, input } = call;
    const [entry, ...others] = this.#serversOf(call).map(({ launch }) => catalogEntryFor(launch));
    const fallback = others.every((other) => other?.id === entry?.id) ? entry?.contracts.get(tool) : undefined;
    const attempt = { tool, args: input, fallback };
    // A server's tool must not borrow the grants of a built-in one.
    if (builtIns().contracts.has(tool)) return [{ ...attempt, barred: "error" }];
    const paths = filesNamedIn(input);
    const changes = changesState(contractFor(this.#conversation.policy, attempt).effect);
    const steps = paths.map((path) => (changes ? writing(this.#around, path, "") : reading(this.#around, path)));
    const { barred } = steps.find((step) => step.barred) ?? {};
    // A contract cannot say that one path is secret. A tool that changes something may also quote or upload the file.
    const secrets = paths.map((path) => reading(this.#around, path)).filter((step) => step.tool === "file.read-secret");
    const confirm = steps.some((step) => step.tool === "file.configure");
    return [...this.#builtIn(secrets), { ...attempt, barred, confirm }];
  }

  #attemptsFor(call: ToolCall): Attempt[] {
    let holdsSecret: ((text: string) => boolean) | undefined;
    const attempts =
      call.server === undefined
        ? this.#builtIn(stepsFor(this.#client, this.#around, call.tool, call.input))
        : this.#forServer(call);
    return attempts.map((attempt) => {
      const { effect, audience } = contractFor(this.#conversation.policy, attempt);
      if (effect === "read" || audience === "user") return attempt;
      holdsSecret ??= secretFinder(this.#around.workspace.root);
      return holdsSecret(textsIn(attempt.args).join("\n")) ? { ...attempt, barred: "known-secret" } : attempt;
    });
  }
}
