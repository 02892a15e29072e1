import { once } from "node:events";
import { createServer, request } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { startEgress } from "../../src/doors/egress/proxy.ts";
import { createGuard } from "../../src/index.ts";

export const KEY = "real-key-4f9c2e71d0b8";
export const CANARY = "canary-7d1e";
/** What the stub resolver says of every name. The stub dialer connects only to the test's own server. */
export const PUBLIC_ADDRESS = "93.184.216.34";

export const API = { host: "http://api.test", addresses: [PUBLIC_ADDRESS], credential: { env: "API_KEY" } };

/** A server on loopback that answers for every host, and keeps what it was sent. */
export const serve = async (handle = (_request, response) => response.end("ok"), tls = undefined) => {
  const seen = [];
  const listener = (incoming, response) => {
    const entry = { method: incoming.method, url: incoming.url, headers: incoming.headers, body: "" };
    seen.push(entry);
    incoming.on("data", (chunk) => {
      entry.body += chunk.toString("latin1");
    });
    incoming.on("end", () => handle(entry, response));
  };
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { port: server.address().port, seen };
};

export const answerTo = async (outgoing) => {
  const [reply] = await once(outgoing, "response");
  const bytes = await buffer(reply);
  return { status: reply.statusCode, headers: reply.headers, bytes, text: bytes.toString() };
};

const open = (port, path, host, { method = "GET", headers = {} } = {}) =>
  request({ host: "127.0.0.1", port, path, method, headers: { host, ...headers }, agent: false });

export const passwordFor = ({ proxyUrl }) => {
  const { username, password } = new URL(proxyUrl);
  return { "proxy-authorization": `Basic ${btoa(`${username}:${password}`)}` };
};

export const world = async (
  egress,
  { handle, tls, answers = () => [PUBLIC_ADDRESS], policy, env, ...options } = {},
) => {
  const server = await serve(handle, tls);
  const guard = await createGuard({ policy: { version: 1, egress, ...policy } });
  const conversation = await guard.conversation({ request: "Fix the build" });
  const resolved = [];
  const dialled = [];
  const notices = [];
  const proxy = await startEgress({
    listen: true,
    holdMs: 0,
    notify: (line) => notices.push(line),
    ...options,
    guard,
    conversation,
    env: { API_KEY: KEY, ...env },
    resolve: async (name) => {
      resolved.push(name);
      return answers(name);
    },
    dial: (address) => {
      dialled.push(address);
      return connect(server.port, "127.0.0.1");
    },
  });
  onTestFinished(async () => {
    await proxy.close();
    await guard.close();
  });
  const parts = (url) => /^\w+:\/\/(?:[^/]*@)?([^/]*)(.*)$/.exec(url);
  const begin = (url, { headers, ...rest } = {}) =>
    open(proxy.port, url, parts(url)[1], { ...rest, headers: { ...passwordFor(proxy), ...headers } });
  const standIn = proxy.environment.API_KEY;
  return {
    ...server,
    guard,
    conversation,
    proxy,
    resolved,
    dialled,
    notices,
    standIn,
    signed: { authorization: `Bearer ${standIn}` },
    begin,
    via: (url, options = {}) => answerTo(begin(url, options).end(options.body)),
    /** The same request with no proxy in the way. */
    direct: (url, options = {}) => answerTo(open(server.port, parts(url)[2], parts(url)[1], options).end(options.body)),
  };
};
