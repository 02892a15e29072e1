// Gives the library one input of each size, and prints what it says to each.
import { once } from "node:events";
import { createServer } from "node:http";
import { pipeline, Readable } from "node:stream";
import { fetchCard } from "../../../dist/doors/a2a/fetch.js";
import { codeThenExecute, createGuard, Handles, SluicegateError } from "../../../dist/index.js";

const policy = {
  version: 1,
  tools: { read: { effect: "read", args: { $: "content" }, returns: { trust: "trusted", readers: "public" } } },
};
const guard = await createGuard({ policy, home: ":memory:" });
const start = (options) => guard.conversation(options);
const text = (length) => "x".repeat(length);
const read = async (args) => (await start()).call("read", args, () => "ran");
const nested = (depth) => {
  let value = {};
  for (let level = 1; level < depth; level++) value = { value };
  return value;
};
const plan = async (code) => {
  const tools = { read: { description: "Reads.", inputSchema: { type: "object" }, execute: () => "text" } };
  const { status, answer, rejected } = await codeThenExecute(await start(), {
    request: "Go",
    tools,
    planner: () => code,
  });
  return `${status}: ${rejected[0]?.error ?? answer}`;
};
const query = async (from, schema, answer) => {
  const handles = new Handles(await start(), () => JSON.stringify({ found: true, answer }));
  return `the answer is ${JSON.stringify(await handles.reveal(await handles.query({ question: "What?", from, schema })))}`;
};
const issue = (tool) => guard.tokens.issue({ subject: "sam", grants: [{ tool }], expires: "1h" });

function* spaces(bytes) {
  for (let left = bytes; left > 0; left -= 65_536) yield " ".repeat(Math.min(left, 65_536));
}

const CASES = {
  "a request's length": (size) => start({ request: text(size) }),
  "the values in arguments": (size) => read({ list: Array(size).fill(1) }),
  "the depth of arguments": (size) => read(nested(size)),
  "a message's body": async (size) => (await start()).signMessage({ to: "other", body: text(size) }),
  "the quarantined model's input": (size) => query(text(size), { type: "string" }, "fine"),
  "the length of its answer": (size) => query("text", { type: "string" }, text(size)),
  "the items in its answer": (size) => query("text", { type: "array", items: { type: "number" } }, Array(size).fill(1)),
  "a value to endorse": async (size) => {
    const conversation = await start({ wholeContext: false });
    const handle = await conversation.door.hidden.hideUntrusted(text(size), "a page");
    return `endorsed: ${await new Handles(conversation).endorse(handle, () => true)}`;
  },
  "a plan's length": (size) => plan(`return "${text(size - 10)}";`),
  "a plan's nesting": (size) => plan(`return ${"[".repeat(size)}${"]".repeat(size)};`),
  "the size of a plan's value": (size) => plan(`let s = "x"; for (let i = 0; i < ${size}; i++) s = s + s; return 1;`),
  "the depth of a plan's value": (size) => plan(`let v = 1; for (let i = 0; i < ${size}; i++) v = [v]; return 1;`),
  "a plan's steps": (size) =>
    plan(
      `let n = 0; for (let i = 0; i < ${Math.ceil(size / 1000)}; i++) for (let j = 0; j < 1000; j++) n = j; return 1;`,
    ),
  "a plan's calls": (size) => plan(`for (let i = 0; i < ${size}; i++) await read({}); return 1;`),
  "the length of a token to issue": (size) => issue(text(size)),
  "the length of a token to verify": async (size) => guard.tokens.verify((await issue("read")).padEnd(size, "A")),
  "a token's links": async (size) => {
    let token = await issue("read");
    for (let links = 1; links < size; links++)
      token = await guard.tokens.narrow(token, { subject: "worker", grants: [{ tool: "read" }] });
  },
  "an agent's card": async (size) => {
    const server = createServer((_, response) => pipeline(Readable.from(spaces(size)), response, () => undefined));
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    return fetchCard(`http://127.0.0.1:${server.address().port}`);
  },
};

const [name, ...sizes] = process.argv.slice(2);
for (const size of sizes) {
  const said = await CASES[name](Number(size)).catch((error) => {
    if (error instanceof SluicegateError) return error.message;
    throw error;
  });
  console.log(JSON.stringify(String(said).slice(0, 1000)));
}
process.exit(0);
