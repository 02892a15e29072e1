import { Socket } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fetchFrom } from "../../src/base/http.ts";
import { fetchCard, fetchForMessages } from "../../src/doors/a2a/fetch.ts";
import { jwtVerifier } from "../../src/doors/http/jwt.ts";
import { connectTo } from "../../src/doors/mcp/connect.ts";
import { OAuth } from "../../src/doors/mcp/serve/oauth.ts";
import { moderation } from "../../src/guard/detectors/judges.ts";
import { chatModel, complete } from "../../src/guard/models/model.ts";
import { postAlerts } from "../../src/guard/monitoring/webhook.ts";
import { JWT, jwtOf, listening } from "../support/serve.ts";

const storeWithAnAlert = {
  scan: () => [{ scope: "outbox", key: "1", value: JSON.stringify({ kind: "frozen", time: 0, due: 0 }) }],
  commit: async () => true,
};

const callRemote = async (url) => {
  const server = connectTo({ url })({ maxMessageBytes: 1_000_000, onMessage: vi.fn(), warn: vi.fn() });
  const { error } = await server.request({ id: 1, method: "ping" });
  throw new Error(error.message);
};

const CALLERS = [
  ["a model", (url) => complete(chatModel(url, "model", "FAKE"), "system", "prompt")],
  ["moderation", (url) => moderation({ baseUrl: url, apiKey: "FAKE" }).score({ stage: "input", text: "hello" })],
  ["the webhook", (url) => postAlerts(storeWithAnAlert, new URL(url))],
  ["a key set", async (url) => jwtVerifier({ ...JWT, jwks: { url } }, ".")(await jwtOf("ann"))],
  [
    "OAuth",
    (url) => new OAuth("mail", url, { issuer: url }, ".").begin("ann").catch(({ cause }) => Promise.reject(cause)),
  ],
  ["an agent's card", (url) => fetchCard(url)],
  ["a message to an agent", (url) => fetchForMessages({})(url, { method: "POST" })],
  ["a remote server", callRemote],
];

/** Gives a function that makes every timeout set since then run out, so that no test has to wait for one. */
const timeouts = () => {
  const deadlines = [];
  const spies = [
    vi.spyOn(AbortSignal, "timeout").mockImplementation(() => {
      deadlines.push(new AbortController());
      return deadlines.at(-1).signal;
    }),
    vi.spyOn(Socket.prototype, "setTimeout"),
  ];
  onTestFinished(() => spies.map((spy) => spy.mockRestore()));
  return () => {
    // The last is this project's own, where a library has set one too.
    deadlines.at(-1)?.abort(new DOMException("timed out", "TimeoutError"));
    // A socket whose short timeout runs out is given a long one, and so comes up in this list again.
    for (const socket of spies[1].mock.contexts) if (socket.timeout > 0 && !socket.server) socket.emit("timeout");
  };
};

describe.each(CALLERS)("%s", (name, ask) => {
  test.each([302, 307])("is not redirected to another origin by a %i", async (status) => {
    const reached = vi.fn((_, response) => response.end("{}"));
    const location = await listening(reached);
    const url = await listening((_, response) => response.writeHead(status, { location }).end());
    await expect(ask(url)).rejects.toThrow(/redirect/i);
    expect(reached).not.toHaveBeenCalled();
    await fetch(url);
    expect(reached).toHaveBeenCalled();
  });

  test("is redirected within its origin only if it is a card", async () => {
    const paths = [];
    const url = await listening((request, response) => {
      paths.push(request.url);
      response.writeHead(307, { location: "/moved" }).end();
    });
    await expect(ask(url)).rejects.toThrow(/redirect/i);
    expect(paths.filter((path) => path === "/moved")).toHaveLength(name === "an agent's card" ? 3 : 0);
  });

  test("stops reading an answer that is too large", async () => {
    const url = await listening((_, response) => response.write(" ".repeat(10_000_001)));
    await expect(ask(url)).rejects.toThrow(/sent more than|larger than/);
  });

  test.each(["before", "during"])("gives up on a stall %s the answer", async (when) => {
    const runOut = timeouts();
    const url = await listening((_, response) => (when === "before" ? runOut() : response.write("{", runOut)));
    await expect(ask(url)).rejects.toThrow(/did not answer within|silent for too long|failed during this call/);
  });
});

test("plain http off loopback is refused before anything is sent, except for a model", async () => {
  const sent = vi.spyOn(globalThis, "fetch").mockImplementation(async () => Response.json({ choices: [] }));
  onTestFinished(() => sent.mockRestore());
  const url = "http://models.test/v1";
  await expect(fetchFrom({ timeoutMs: 1000 })(url)).rejects.toMatchObject({ subcode: "bad-address" });
  expect(sent).not.toHaveBeenCalled();
  await complete(chatModel(url, "model", "FAKE"), "system", "prompt");
  expect(sent).toHaveBeenCalledOnce();
});

test("a card that has moved within its origin is read", async () => {
  const url = await listening(({ url: path }, response) =>
    path === "/moved" ? response.end('{"name":"travel"}') : response.writeHead(301, { location: "/moved" }).end(),
  );
  expect(await fetchCard(url)).toEqual({ name: "travel" });
});
