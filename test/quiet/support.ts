import { onTestFinished } from "vitest";
import { createGuard } from "../../src/index.ts";
import { attempt, ME, TOOLS } from "../support/office.ts";

const url = { role: "destination", kind: "url" };
const path = { role: "target", kind: "path" };
const done = { trust: "trusted", readers: "public" };
const local = { effect: "write", audience: "user", returns: done };
const vouches = (kind) => ({ trust: "vouches", kind });

export const MORE_TOOLS = {
  get: { effect: "fetch", args: { url }, returns: { readers: "public" } },
  submit: { effect: "send", args: { url, "fields[*]": "content", "values[*]": "content" }, returns: done },
  find: { ...TOOLS.search, returns: { readers: "public", fields: { "[*].url": vouches("url") } } },
  open: { effect: "read", args: { path: { role: "content", kind: "path" } } },
  download: { ...local, undoable: true, savesTo: "/srv/scratch", args: { url, into: path } },
  move: { ...local, undoable: true, args: { from: path, into: path } },
  hook: { ...local, args: { url } },
  confirm: { ...local, completes: ["pay"], args: { code: "content" } },
  people: {
    effect: "read",
    store: false,
    args: { name: "content" },
    returns: { fields: { "[*].email": vouches("email") } },
  },
  payments: {
    effect: "read",
    store: false,
    returns: { author: "[*].from", fields: { "[*].from": vouches("iban"), "[*].amount": vouches("amount") } },
  },
  products: {
    effect: "read",
    returns: {
      readers: "public",
      fields: { "[*].id": { trust: "trusted", kind: "product" }, "[*].price": vouches("amount") },
    },
  },
  buy: { ...local, effect: "irreversible", store: false, args: { id: { role: "target", kind: "product" } } },
};

export const guardWith = async (policy = {}, options = {}) => {
  const tools = { ...TOOLS, ...MORE_TOOLS, ...policy.tools };
  const guard = await createGuard({
    home: ":memory:",
    ...options,
    policy: { version: 1, user: [ME], ...policy, tools },
  });
  onTestFinished(() => guard.close());
  return guard;
};

/** A conversation as a function that makes a call, and gives "allow" or the causes of its refusal. */
export const talk = async (request, { policy, ...options } = {}) => {
  const guard = await guardWith(policy);
  const conversation = await guard.conversation({ request, ...options });
  return Object.assign((...call) => attempt(conversation, ...call), { conversation, guard });
};

export const inTurn = async (values, each) => {
  const results = [];
  for (const value of values) results.push(await each(value));
  return results;
};

export const STRANGER = "untrusted-value not-a-reader";
