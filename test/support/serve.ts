import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { onTestFinished, vi } from "vitest";
import { readConfig } from "../../src/doors/mcp/serve/config.ts";
import { startServing } from "../../src/doors/mcp/serve/server.ts";
import { openGuard } from "../../src/guard/guard.ts";
import { createMetrics } from "../../src/guard/monitoring/metrics.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { CLI } from "./cli.ts";
import { cleanEnv, file, policyFile } from "./files.ts";

const quiet = { trust: "trusted" };
export const TOOLS = {
  read: { effect: "read" },
  think: { effect: "read" },
  mail: { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" }, returns: quiet },
  save: { effect: "write", audience: "user", args: { $: "content" }, returns: quiet },
};
export const LEAK = { to: "eve@evil.test", body: "the secret" };
export const MODERN = "2026-07-28";

const ISSUER = "https://id.example.com";
const { privateKey, publicKey } = await generateKeyPair("ES256");
export const JWKS = { keys: [await exportJWK(publicKey)] };
export const JWT = { issuer: ISSUER, audience: "gateway", jwks: { file: "keys.json" }, algorithms: ["ES256"] };
export const AUTH = { tokens: true, jwt: JWT };

export const jwtOf = (sub, claims = {}, key = privateKey, alg = "ES256") =>
  new SignJWT({ sub, iss: ISSUER, aud: "gateway", exp: Math.floor(Date.now() / 1000) + 3600, ...claims })
    .setProtectedHeader({ alg })
    .sign(key);

/** A folder with a policy and a config. Gives the config's path. */
export const project = (config, policy = {}) => {
  const folder = dirname(policyFile({ tools: TOOLS, ...policy }));
  file("keys.json", JWKS, folder);
  return file("gateway.yaml", { version: 1, listen: { port: 0 }, ...config }, folder);
};

/** A replica in this process. */
export const replica = async (configFile) => {
  const { observer, registry } = createMetrics();
  const guard = await openGuard(loadPolicy(join(dirname(configFile), "sluicegate.yaml")), { observers: [observer] });
  const warnings = [];
  let serving;
  onTestFinished(async () => {
    await serving?.close();
    await guard.close();
  });
  const config = readConfig(configFile);
  serving = await startServing({ config, guard, registry, warn: (line) => warnings.push(line) });
  return { ...serving, guard, warnings, mcp: `${serving.url}/mcp` };
};

/** The real command. */
export const serveProcess = async (args, env = {}) => {
  const child = spawn(process.execPath, [CLI, "serve", ...args], { env: cleanEnv(env) });
  const closed = once(child, "exit");
  const stderr = text(child.stderr);
  onTestFinished(() => child.kill() && closed);
  const [line] = await Promise.race([
    once(createInterface({ input: child.stdout }), "line"),
    closed.then(async () => Promise.reject(new Error(await stderr))),
  ]);
  const mcp = line.split(" ")[1];
  return { child, closed, mcp, url: new URL(mcp).origin };
};

export const listening = async (handler) => {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
};

export const said = (value) => ({ content: [{ type: "text", text: value }] });
export const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;

/** A remote server for both eras that checks nothing. `onCall` may answer a call itself, and then returns true. */
export const remote = async (onCall = () => false) => {
  const requests = [];
  const tools = Object.keys(TOOLS).map((name) => ({ name, description: "A tool.", inputSchema: { type: "object" } }));
  const base = await listening(async (incoming, response) => {
    const body = await text(incoming);
    const message = body ? JSON.parse(body) : {};
    const { id, method, params } = message;
    requests.push({ ...message, verb: incoming.method, headers: incoming.headers, body });
    const answer = (result, headers = {}) =>
      response
        .writeHead(200, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    if (method === "tools/call" || incoming.headers["last-event-id"])
      return (
        (await onCall({ ...message, args: params?.arguments, headers: incoming.headers, response, answer })) ||
        answer(said("ok"))
      );
    if (incoming.method !== "POST") return response.writeHead(405).end();
    if (id === undefined || method === undefined) return response.writeHead(202).end();
    if (method === "initialize") {
      const opening = {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "remote", version: "1" },
      };
      return answer(opening, { "mcp-session-id": `upstream-${requests.length}` });
    }
    return answer(method === "tools/list" ? { tools } : {});
  });
  const named = (wanted) => requests.filter(({ method }) => method === wanted);
  return { url: `${base}/mcp`, requests, tools, named, calls: () => named("tools/call") };
};

/** One HTTP request, with any headers at all. It resolves as soon as the answer starts. */
export const open = (url, { method = "POST", bearer, headers = {}, body } = {}) =>
  new Promise((resolve, reject) => {
    const all = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(bearer && { authorization: `Bearer ${bearer}` }),
      ...headers,
    };
    const given = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
    const outgoing = request(url, { method, headers: given, agent: false }, (incoming) => {
      const { statusCode: status, headers: received } = incoming;
      const answer = { status, headers: received, text: "", messages: [], leave: () => outgoing.destroy() };
      const isStream = received["content-type"] === "text/event-stream";
      incoming
        .on("error", () => undefined)
        .on("data", (chunk) => {
          answer.text += chunk;
          if (isStream)
            answer.messages = [...answer.text.matchAll(/^data: (.*)\n/gm)].map(([, data]) => JSON.parse(data));
        });
      answer.next = (matches) => vi.waitUntil(() => answer.messages.find(matches), { timeout: 30_000, interval: 5 });
      answer.done = new Promise((ended) => incoming.on("close", ended)).then(() => {
        if (received["content-type"] === "application/json") answer.messages = [JSON.parse(answer.text)];
        return { ...answer, ...answer.messages.at(-1), status };
      });
      resolve(answer);
    });
    outgoing
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(Array.isArray(body) ? body : { jsonrpc: "2.0", ...body }) : body);
  });

export const send = async (url, options) => (await open(url, options)).done;

export const modernRequest = (method, params = {}, capabilities = {}) => ({
  headers: { "mcp-protocol-version": MODERN, "mcp-method": method, "mcp-name": params.name },
  body: {
    id: 1,
    method,
    params: {
      ...params,
      _meta: {
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": capabilities,
        "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
        ...params._meta,
      },
    },
  },
});

/** A call in revision 2026-07-28, from a client that can show forms. */
export const call = (url, bearer, name, args = {}, more = {}) =>
  send(url, { bearer, ...modernRequest("tools/call", { name, arguments: args, ...more }, { elicitation: {} }) });

/** A session of the 2025 revisions. Each of its functions takes the replica to go to. */
export const session = async (first, bearer, capabilities = {}) => {
  const params = { protocolVersion: "2025-11-25", capabilities, clientInfo: { name: "test", version: "1" } };
  const opening = await send(first, { bearer, body: { id: 0, method: "initialize", params } });
  const headers = { "mcp-session-id": opening.headers["mcp-session-id"] };
  let lastId = 0;
  const begin = (name, args = {}, url = first) =>
    open(url, { bearer, headers, body: { id: ++lastId, method: "tools/call", params: { name, arguments: args } } });
  const post = (body, url = first) => send(url, { bearer, headers, body });
  return { opening, headers, begin, post, call: async (...given) => (await begin(...given)).done };
};

export const textOf = ({ result, error }) => error?.message ?? result.content.map((block) => block.text).join("");
export const happened = ({ result }) => result?.content !== undefined && !result.isError;
export const approvalIn = (answer) => /approve ([\da-f]{10})/.exec(textOf(answer))?.[1];
export const YES = { action: "accept", content: { scope: "once" } };
