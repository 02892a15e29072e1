import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ME } from "../support/office.ts";
import { PATHS } from "./provider.ts";
import { post, proxied } from "./support.ts";

const PASTED = "Sum up. <sluicegate:untrusted> a page";
const REFUSED = ["tweet", { text: "ZZZZ✓ZZZZZZZZZZZZZZ😀ZZZZ" }];
const REPLY = { text: "Héllo 😀 there.", calls: [REFUSED, ["mail", { to: ME, body: "fine ✓" }]] };
/** Any two letters of the refused call's text, however they are cut. */
const TRACE = /ZZ/;

const bodyFor = (format, more) => ({
  model: "m",
  stream: true,
  [format === "responses" ? "input" : "messages"]: [{ role: "user", content: PASTED }],
  ...more,
});

const sendInParts = (cutsOf) => async (text, response) => {
  const bytes = Buffer.from(text);
  const cuts = [0, ...cutsOf(bytes.length), bytes.length];
  for (const [index, end] of cuts.slice(1).entries()) {
    response.write(bytes.subarray(cuts[index], end));
    // The proxy is in this process, and reads the part before the next is written.
    await setImmediate();
    await setImmediate();
  }
  response.end();
};

const withoutIds = (text) => text.replace(/[\da-f]{24}|approve \w{10}/g, "ID");

describe.each(Object.keys(PATHS))("%s", (format) => {
  const start = async (options) => {
    let reply;
    const parts = await proxied(() => reply, options);
    const ask = async (given) => {
      reply = given;
      return (await post(parts.url + PATHS[format], bodyFor(format))).text();
    };
    return { ...parts, ask };
  };

  test("however the stream is split, the agent gets the same, and no part of the refused call", async () => {
    const { ask, provider } = await start();
    const whole = await ask(REPLY);
    expect(await (await post(provider.url + PATHS[format], bodyFor(format))).text()).toMatch(TRACE);
    expect(whole).toContain("fine ✓");
    expect(whole).not.toMatch(TRACE);
    const everyByte = (length) => Array.from({ length: length - 1 }, (_, index) => index + 1);
    expect(withoutIds(await ask({ ...REPLY, write: sendInParts(everyByte) }))).toBe(withoutIds(whole));
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(), { maxLength: 40 }), fc.boolean(), async (cuts, hasReturns) => {
        const send = sendInParts((length) => cuts.map((cut) => cut % length).sort((a, b) => a - b));
        const write = (text, response) => send(hasReturns ? text.replaceAll("\n", "\r\n") : text, response);
        expect(withoutIds(await ask({ ...REPLY, write }))).toBe(withoutIds(whole));
      }),
      { numRuns: 25 },
    );
  });

  test("a stream that breaks off gives an error and no call", async () => {
    const { ask } = await start();
    const endOfCalls = (text) => text.search(/"finish_reason":"tool|event: message_delta|event: response.completed/);
    await fc.assert(
      fc.asyncProperty(fc.nat(), async (cut) => {
        const got = await ask({
          ...REPLY,
          write: (text, response) => response.end(text.slice(0, cut % endOfCalls(text))),
        });
        expect(got).toContain("broke off");
        expect(got).not.toMatch(/ZZ|fine/);
      }),
      { numRuns: 40 },
    );
  });

  test("words arrive while the model still writes, and it is stopped when the agent leaves", async () => {
    let closed;
    const write = (text, response) => {
      response.write(text.slice(0, text.indexOf("LAST")));
      closed = once(response, "close");
    };
    const { url } = await proxied(() => ({ text: "Early words here LAST", write }));
    const reader = (await post(url + PATHS[format], bodyFor(format))).body
      .pipeThrough(new TextDecoderStream())
      .getReader();
    let seen = "";
    while (!seen.includes("Early")) seen += (await reader.read()).value;
    await reader.cancel();
    await expect(closed).resolves.toEqual([]);
  });

  test("the provider's error in mid-stream is passed on, and the call before it is not", async () => {
    const { ask } = await start();
    const error = 'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Busy"}}\n\n';
    const write = (text, response) => response.end(`${text.split("\n\n").slice(0, -4).join("\n\n")}\n\n${error}`);
    const got = await ask({ ...REPLY, write });
    expect(got).toContain("overloaded_error");
    expect(got).not.toMatch(/ZZ|fine|DONE/);
  });

  test.each([true, false])("the id of a refusal is in a header, streamed: %s", async (stream) => {
    const { url, guard } = await proxied(() => ({ calls: [REFUSED] }));
    const { headers } = await post(url + PATHS[format], bodyFor(format, { stream }));
    expect([headers.get("x-sluicegate-approval")]).toEqual((await guard.waiting()).map(({ id }) => id));
    expect(headers.get("x-ratelimit-remaining-requests")).toBe("99");
  });
});
