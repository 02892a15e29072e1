import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AgentCard, generateAgentCardSignature, Message, SendMessageRequest, Task } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import { Command } from "commander";
import express from "express";
import { expect, onTestFinished, vi } from "vitest";
import * as pinAgentCommand from "../../src/cli/commands/pin-agent.ts";
import { define } from "../../src/cli/define.ts";
import { connectAgent } from "../../src/doors/a2a/index.ts";
import { createGuard } from "../../src/guard/guard.ts";
import { file, policyFile } from "../support/files.ts";

export const at = (url, protocolBinding = "JSONRPC") => ({ url, protocolBinding, protocolVersion: "1.0" });

export const oauth = (tokenUrl, more = {}) => ({
  oauth2SecurityScheme: {
    flows: { authorizationCode: { tokenUrl, scopes: { book: "Book" }, pkceRequired: true, ...more } },
  },
});

export const needs = (...scopes) => ({ schemes: { login: { list: scopes } } });

export const cardAt = (url) => ({
  name: "Travel",
  description: "Books trips à la carte.",
  version: "1.0.0",
  supportedInterfaces: [at(`${url}/rpc`)],
  capabilities: { streaming: false, extensions: [] },
  securitySchemes: { login: oauth(`${url}/token`) },
  securityRequirements: [needs("book")],
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "book", name: "Book", description: "", tags: [] }],
});

export const signer = (alg = "EdDSA", type = "ed25519", options = {}) => {
  const { publicKey, privateKey } = generateKeyPairSync(type, options);
  const jwk = publicKey.export({ format: "jwk" });
  const sign = (card, header = {}) =>
    generateAgentCardSignature(privateKey, { alg, kid: "1", typ: "JOSE", ...header })(card);
  return { publicKey, privateKey, jwk, sign, keyFile: () => file("key.json", jwk) };
};

/** An agent served by the official SDK. A test changes `card`, `answer` and `before` to play its attacker. */
export const startAgent = async () => {
  const app = express();
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const agent = {
    url,
    card: cardAt(url),
    heard: [],
    requests: [],
    answer: "Booked.",
    asTask: false,
    before: undefined,
  };
  const execute = async ({ userMessage, contextId, taskId }, bus) => {
    agent.heard.push(userMessage.parts[0].content.value);
    const parts = [{ text: agent.answer }];
    const task = {
      id: taskId,
      contextId,
      status: { state: "TASK_STATE_COMPLETED" },
      artifacts: [{ artifactId: "1", parts }],
    };
    const message = { messageId: randomUUID(), contextId, role: "ROLE_AGENT", parts };
    bus.publish(agent.asTask ? AgentEvent.task(Task.fromJSON(task)) : AgentEvent.message(Message.fromJSON(message)));
    bus.finished();
  };
  const served = AgentCard.fromJSON({ ...agent.card, supportedInterfaces: [at(url), at(url, "HTTP+JSON")] });
  const requestHandler = new DefaultRequestHandler(served, new InMemoryTaskStore(), {
    execute,
    cancelTask: async () => {},
  });
  const handling = { requestHandler, userBuilder: UserBuilder.noAuthentication };
  app.use((request, response, next) => {
    agent.requests.push(request);
    return agent.before ? agent.before(request, response, next) : next();
  });
  app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: async () => agent.card }));
  app.use("/rpc", jsonRpcHandler(handling));
  app.use("/rest", restHandler(handling));
  return agent;
};

export const plainClient = (url) => new ClientFactory().createFromUrl(url);

export const plainSend = async (url, text) =>
  (await plainClient(url)).sendMessage(
    SendMessageRequest.fromJSON({ message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }] } }),
  );

export const project = (settings = {}) => {
  const policy = policyFile(settings);
  const lockFile = join(dirname(policy), "sluicegate.lock");
  const pin = async (...args) => {
    let output = "";
    const stdout = vi.spyOn(process.stdout, "write").mockImplementation((text) => {
      output += text;
      return true;
    });
    try {
      const program = new Command().exitOverride();
      define(program.command("pin-agent"), pinAgentCommand);
      await program.parseAsync(["pin-agent", ...args, "--policy", policy], { from: "user" });
      return { status: process.exitCode, output };
    } finally {
      stdout.mockRestore();
      process.exitCode = undefined;
    }
  };
  const conversation = async (request = "Book my trip") => {
    const guard = await createGuard({ policy, home: ":memory:" });
    onTestFinished(() => guard.close());
    return guard.conversation({ request });
  };
  return {
    folder: dirname(policy),
    lockFile,
    lock: () => JSON.parse(readFileSync(lockFile, "utf8")),
    pin,
    conversation,
  };
};

export const pinned = async (change = (card) => card, ...flags) => {
  const [agent, home] = [await startAgent(), project()];
  agent.card = await change(agent.card, agent);
  expect((await home.pin(agent.url, "--yes", ...flags)).status).toBe(0);
  const conversation = await home.conversation();
  return { agent, home, conversation, connect: (options) => connectAgent(conversation, agent.url, options) };
};
