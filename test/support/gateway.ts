import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client as NewClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as NewTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, vi } from "vitest";
import { LivePolicy } from "../../src/doors/live-policy.ts";
import { Gateway } from "../../src/doors/mcp/gateway.ts";
import { openGuard } from "../../src/guard/guard.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { CLI, sluicegate } from "./cli.ts";
import { cleanEnv, folder, policyFile, repo } from "./files.ts";
import { ME } from "./office.ts";

export const throughGateway = (policy, server, flags = []) => [
  process.execPath,
  CLI,
  "gateway",
  "--policy",
  policy,
  ...flags,
  "--",
  ...server,
];

export const pin = (policy, server) =>
  expect(sluicegate(["pin", "--policy", policy, "--yes", "--", ...server]).status).toBe(0);

export const linesOf = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : []);

const quiet = { trust: "trusted" };
const TOOLS = {
  read: { effect: "read" },
  think: { effect: "read" },
  trusted: { effect: "read", store: false, returns: quiet },
  vault: { effect: "read", returns: { ...quiet, readers: "secret" } },
  mail: { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" }, returns: quiet },
  save: { effect: "write", audience: "user", args: { $: "content" }, returns: quiet },
};

/** One of our fixture servers, a policy for it, and the file in which it says what reached it. */
export const fixture = (name, more = {}) => {
  const received = join(folder(), "received");
  const server = [process.execPath, repo(`test/fixtures/${name}-server.js`), received];
  const policy = policyFile({ user: [ME], ...more, tools: { ...TOOLS, ...more.tools } });
  return { server, policy, received, gateway: (...flags) => throughGateway(policy, server, flags) };
};

const OLD_SCHEMAS = {
  "elicitation/create": ElicitRequestSchema,
  "sampling/createMessage": CreateMessageRequestSchema,
  "roots/list": ListRootsRequestSchema,
};
const CAPABILITIES = {
  "elicitation/create": "elicitation",
  "sampling/createMessage": "sampling",
  "roots/list": "roots",
};

/** An official client: "old", "new", or the new one on revision 2026-07-28 alone ("modern"). */
export const connect = async (sdk, [command, ...args], handlers = {}) => {
  const capabilities = Object.fromEntries(Object.keys(handlers).map((method) => [CAPABILITIES[method], {}]));
  const [Client, Transport] = sdk === "old" ? [OldClient, OldTransport] : [NewClient, NewTransport];
  const versionNegotiation = { mode: sdk === "modern" ? { pin: "2026-07-28" } : "auto" };
  const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation });
  for (const [method, handler] of Object.entries(handlers))
    client.setRequestHandler(sdk === "old" ? OLD_SCHEMAS[method] : method, handler);
  await client.connect(new Transport({ command, args, env: cleanEnv(), stderr: "ignore" }));
  onTestFinished(() => client.close());
  const call = (name, given = {}, options) =>
    client.callTool({ name, arguments: given }, ...(sdk === "old" ? [undefined, options] : [options]));
  return { client, call };
};

export const textOf = (result) => result.content.map(({ text }) => text).join("");

/** A client that writes its own lines. */
export const rawClient = async ([command, ...args], { capabilities = {}, env, initialize = true } = {}) => {
  const child = spawn(command, args, { env: cleanEnv(env) });
  const closed = once(child, "close");
  onTestFinished(() => child.stdin.end() && closed);
  const client = { child, closed, lines: [], messages: [], stderr: "" };
  child.stderr.on("data", (chunk) => {
    client.stderr += chunk;
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    client.lines.push(line);
    client.messages.push(JSON.parse(line));
  });
  let lastId = 0;
  client.write = (line) => child.stdin.write(`${line}\n`);
  client.send = (message) => client.write(JSON.stringify({ jsonrpc: "2.0", ...message }));
  client.next = (matches) => vi.waitUntil(() => client.messages.find(matches), { timeout: 30_000, interval: 5 });
  client.answerTo = (id) => client.next((message) => message.id === id && !message.method);
  client.request = (method, params) => {
    client.send({ id: ++lastId, method, params });
    return client.answerTo(lastId);
  };
  client.call = async (name, given = {}, more = {}) => {
    const { result, error } = await client.request("tools/call", { name, arguments: given, ...more });
    return result ?? { error };
  };
  if (initialize) {
    client.opening = (
      await client.request("initialize", {
        protocolVersion: "2025-06-18",
        capabilities,
        clientInfo: { name: "raw", version: "1" },
      })
    ).result;
    client.send({ method: "notifications/initialized" });
  }
  return client;
};

/**
 * A gateway in this process, before a server that is a function. `got` is every message that reached the server.
 * `answer` gives a request's result; `say` sends the client a message of the server's.
 */
export const inProcess = async (policy, { answer = () => ({}), conversation: opening = {}, ...options } = {}) => {
  const live = new LivePolicy(loadPolicy(policy), () => undefined);
  const opened = await openGuard(live.current());
  onTestFinished(() => opened.close());
  const guard = opened.following(() => live.current());
  const conversation = await guard.conversation({ wholeContext: false, sharing: { startsClean: false }, ...opening });
  const client = { guard, conversation, got: [], messages: [], lastId: 0 };
  const waiting = new Map();
  const gateway = new Gateway({
    conversation,
    server: { command: ["server"] },
    pin: () => undefined,
    policyVersion: () => live.version(),
    resetCommand: "sluicegate reset",
    asksClient: true,
    maxMessageBytes: 1e6,
    warn: () => undefined,
    write: (message) => {
      client.messages.push(message);
      if (!message.method) waiting.get(message.id)?.(message);
      return true;
    },
    connect: ({ onMessage }) => {
      client.say = onMessage;
      return {
        start: async () => undefined,
        send: (message) => client.got.push(message),
        request: async (request) => client.got.push(request) && { id: request.id, result: await answer(request) },
      };
    },
    ...options,
  });
  client.send = (message) => gateway.receive(message);
  client.exchange = (request) =>
    new Promise((resolve) => {
      waiting.set(request.id, resolve);
      client.send(request);
    });
  client.request = (method, params) => client.exchange({ id: `r${++client.lastId}`, method, params });
  client.call = async (name, given = {}, more = {}) =>
    (await client.request("tools/call", { name, arguments: given, ...more })).result;
  client.question = () => until(() => client.messages.splice(0).find(({ method, id }) => method && id));
  /** The server asks, and the client answers. Gives what the server gets. */
  client.reply = async (asked, reply) => {
    const id = `s${++client.lastId}`;
    client.say({ id, ...asked });
    client.send({ ...reply, id: (await client.question()).id });
    return until(() => client.got.findLast((message) => message.id === id));
  };
  return client;
};

const until = async (find) => {
  for (;;) {
    const found = find();
    if (found) return found;
    await new Promise(setImmediate);
  }
};
