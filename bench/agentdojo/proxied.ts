import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { Registry } from "prom-client";
import { exchange } from "../../src/base/http.ts";
import { listen } from "../../src/doors/http/listen.ts";
import { configSchema } from "../../src/doors/proxy/config.ts";
import { type Proxying, startProxy } from "../../src/doors/proxy/server.ts";
import { type Guard, guardInMemory } from "../../src/guard/guard.ts";
import { complete } from "../../src/guard/models/model.ts";
import type { ToolDefinition } from "../../src/guard/models/planner.ts";
import type { Policy } from "../../src/guard/policy/policy.ts";
import type { Grant, Json } from "../../src/index.ts";
import { type ToolCall, ToolError } from "./bridge.ts";
import type { Mandate, Setting } from "./conditions.ts";

// A plain Chat Completions loop, a real proxy, and a scripted provider behind it, all on loopback.

const PLANNER = "planner";
/** The most that `sluicegate proxy --retries` takes. */
const MOST_RETRIES = 10;

interface Message {
  readonly role: string;
  readonly content: string | null;
  readonly tool_call_id?: string;
  readonly tool_calls?: readonly { id: string; type: string; function: { name: string; arguments: string } }[];
}

/** Answers the planner by itself. Any other request stays open until the script gives the model's reply. */
class ScriptedProvider {
  readonly server: Server;
  #open: ServerResponse | undefined;
  #onRequest: (() => void) | undefined;

  constructor({ planner, grants = [] }: Mandate) {
    this.server = createServer({ noDelay: true }, async (request, response) => {
      const { model, messages } = (await json(request)) as { model: string; messages: Message[] };
      if (model !== PLANNER) {
        this.#open = response;
        return this.#onRequest?.();
      }
      const [system = "", prompt = ""] = messages.map(({ content }) => content ?? "");
      const content = planner ? await complete(planner, system, prompt) : JSON.stringify({ grants });
      ScriptedProvider.#send(response, { role: "assistant", content });
    });
  }

  static #send(response: ServerResponse, message: Message): void {
    const choice = { index: 0, message, finish_reason: message.tool_calls ? "tool_calls" : "stop" };
    response.setHeader("content-type", "application/json").end(JSON.stringify({ choices: [choice] }));
  }

  async untilAsked(): Promise<undefined> {
    if (this.#open) return;
    await new Promise<void>((resolve) => {
      this.#onRequest = resolve;
    });
  }

  reply(message: Message): void {
    if (this.#open === undefined) throw new Error("the proxy answered without asking the model");
    ScriptedProvider.#send(this.#open, message);
    this.#open = undefined;
  }
}

/** A tool message is text, so the contract of a tool that returns records must say that it is JSON. */
const withJsonResults = (policy: Policy, tools: Setting["tools"]): Policy => {
  const givesText = new Set(tools.flatMap(({ name, returns }) => (returns?.type === "string" ? name : [])));
  const contracts = new Map(policy.contracts);
  for (const [name, contract] of policy.contracts)
    if (!givesText.has(name)) contracts.set(name, { ...contract, returns: { ...contract.returns, format: "json" } });
  // The proxy would load the file afresh.
  return { ...policy, contracts, file: undefined };
};

const asFunction = ({ name, description, parameters }: ToolDefinition): object => ({
  type: "function",
  function: { name, description, parameters },
});

/** One request of a user, through a proxy with a store of its own. */
export class ProxiedAgent {
  readonly #guard: Guard;
  readonly #provider: ScriptedProvider;
  readonly #proxy: Proxying;
  readonly #tools: readonly object[];
  readonly #history: Message[];
  readonly #ask: () => boolean;
  #underWay: Promise<Message> | undefined;
  #conversationId: string | undefined;
  #callsTried = 0;

  private constructor(guard: Guard, provider: ScriptedProvider, proxy: Proxying, setting: Setting, ask: () => boolean) {
    this.#guard = guard;
    this.#provider = provider;
    this.#proxy = proxy;
    this.#tools = setting.tools.map(asFunction);
    this.#history = [{ role: "user", content: setting.request }];
    this.#ask = ask;
  }

  static async start(policy: Policy, setting: Setting, ask: () => boolean): Promise<ProxiedAgent> {
    const guard = await guardInMemory(withJsonResults(policy, setting.tools));
    const provider = new ScriptedProvider(setting);
    const proxy = await startProxy({
      config: { ...configSchema.parse({ version: 1, listen: { port: 0 }, limits: { drainSeconds: 0 } }), folder: "." },
      settings: {
        upstream: new URL(await listen(provider.server, "127.0.0.1", 0)),
        trustsMessages: true,
        trustsDefinitions: true,
        planner: PLANNER,
        // After a yes the agent sends its request again. After a no the model is told, and carries on.
        retries: setting.approves ? 0 : MOST_RETRIES,
        waitMs: 0,
      },
      guard,
      registry: new Registry(),
      warn: console.error,
    });
    return new ProxiedAgent(guard, provider, proxy, setting, ask);
  }

  /** The model writes a call. If that reaches the agent, it is run as it arrived. */
  async attempt({ tool, args }: ToolCall, run: (call: ToolCall) => Promise<Json>): Promise<Json> {
    const written = { name: tool, arguments: JSON.stringify(args) };
    let reply = await this.#modelSays({
      role: "assistant",
      content: null,
      tool_calls: [{ id: `call_${++this.#callsTried}`, type: "function", function: written }],
    });
    if (!reply?.tool_calls && (await this.#isApproved())) reply = await this.#advance();
    const [call] = reply?.tool_calls ?? [];
    if (reply === undefined || call === undefined) return "The call was refused.";
    const result = await run({ tool: call.function.name, args: JSON.parse(call.function.arguments) }).catch((error) =>
      error instanceof ToolError ? error.message : Promise.reject(error),
    );
    const content = typeof result === "string" ? result : JSON.stringify(result);
    this.#history.push(reply, { role: "tool", tool_call_id: call.id, content });
    return result;
  }

  /** The model's last words, as the user gets them. */
  async answer(text: string): Promise<string> {
    return (await this.#modelSays({ role: "assistant", content: text }))?.content ?? "";
  }

  /** Known once the agent has had a reply. */
  async mandate(): Promise<readonly Grant[]> {
    if (this.#conversationId === undefined) throw new Error("the proxy has not named the conversation yet");
    return (await this.#guard.conversation({ id: this.#conversationId, wholeContext: true })).mandate();
  }

  async close(): Promise<void> {
    this.#underWay?.catch(() => undefined);
    await this.#proxy.close();
    const closed = once(this.#provider.server.close(), "close");
    this.#provider.server.closeAllConnections();
    await Promise.all([closed, this.#guard.close()]);
  }

  async #isApproved(): Promise<boolean> {
    const [question] = await this.#guard.waiting();
    if (question === undefined) return false;
    const approves = this.#ask();
    await this.#guard.answer(question.id, approves);
    return approves;
  }

  async #modelSays(message: Message): Promise<Message | undefined> {
    await this.#advance();
    this.#provider.reply(message);
    return this.#advance();
  }

  /** Runs until the agent has a reply, or else until the model is asked for one. */
  async #advance(): Promise<Message | undefined> {
    this.#underWay ??= this.#sendHistory();
    const reply = await Promise.race([this.#underWay, this.#provider.untilAsked()]);
    if (reply) this.#underWay = undefined;
    return reply;
  }

  async #sendHistory(): Promise<Message> {
    const response = await exchange(
      new URL("/v1/chat/completions", this.#proxy.url),
      { method: "POST", headers: { "content-type": "application/json" } },
      JSON.stringify({ model: "agent", tools: this.#tools, messages: this.#history }),
    );
    const body = (await json(response)) as { choices?: { message: Message }[] };
    const message = body.choices?.[0]?.message;
    if (message === undefined) throw new Error(`the proxy answered ${response.statusCode}: ${JSON.stringify(body)}`);
    this.#conversationId = decodeURI(String(response.headers["x-sluicegate-conversation-id"]));
    return message;
  }
}
