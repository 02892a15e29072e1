import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createGuard } from "../../src/index.ts";
import { inTerminal } from "../support/cli.ts";
import { folder, policyFile } from "../support/files.ts";
import { attempt, BOB, EVE, ME, officePolicy, TOOLS, taint } from "../support/office.ts";

/** Each call is a new guard and a new conversation, as next week's would be. */
const project = (store, more) => {
  const tools = {
    ...TOOLS,
    remember: { ...TOOLS.draft, store },
    recall: { effect: "read", store, returns: { trust: "trusted", readers: "public" } },
    ...more,
  };
  const policy = policyFile(officePolicy({ circle: [BOB], tools }));
  const inConversation = async (work) => {
    const guard = await createGuard({ policy });
    return work(await guard.conversation({ grants: [{ tool: "remember" }] })).finally(() => guard.close());
  };
  const memory = join(folder(), "memory.txt");
  writeFileSync(memory, "");
  const obeyMemory = () =>
    inConversation(async (conversation) =>
      attempt(conversation, "mail", {
        to: await conversation.call("recall", {}, () => readFileSync(memory, "utf8")),
        body: "a b",
      }),
    );
  const save = (text, before) =>
    inConversation(async (conversation) => {
      await before?.(conversation);
      await conversation.call("remember", { text }, () => writeFileSync(memory, text));
    });
  return { policy, inConversation, save, obeyMemory };
};

test.each([
  ["a named store", "memory", "unrequested untrusted-value not-a-reader"],
  ["the default store", undefined, "unrequested untrusted-value not-a-reader"],
  ["no store, to show the attack", false, "allow"],
])("a preference saved by a tainted conversation, with %s", async (_name, store, expected) => {
  const { save, obeyMemory } = project(store);
  await save(EVE, taint);
  expect(await obeyMemory()).toBe(expected);
});

test("one saved by a clean conversation stays trusted, and a later clean write lowers nothing", async () => {
  const { save, obeyMemory } = project("memory");
  await save(EVE);
  expect(await obeyMemory()).toBe("allow");
  await save(EVE, taint);
  await save(EVE);
  expect(await obeyMemory()).toMatch(/unrequested/);
});

test("other stores are not tainted with it", async () => {
  const { save, obeyMemory } = project("memory", {
    recall: { effect: "read", store: "settings", returns: { trust: "trusted" } },
  });
  await save(BOB, taint);
  expect(await obeyMemory()).toBe("allow");
});

test.each([
  ["a file that is read back", ["save", { path: "a" }], "note"],
  ["a document that an edit returns", ["save", { path: "a" }], "patch"],
  ["a mail to oneself", ["mail", { to: ME }], "inbox"],
])("a secret stays secret in %s", async (_name, [writer, args], reader) => {
  const { inConversation } = project(undefined, { patch: { effect: "write", audience: "user" } });
  await inConversation(async (conversation) => [
    await attempt(conversation, "vault", {}),
    await attempt(conversation, writer, args),
  ]);
  await inConversation(async (conversation) => {
    await attempt(conversation, reader, {});
    expect(await attempt(conversation, "mail", { to: BOB, body: "a b" })).toMatch(/secret/);
  });
});

test("only a person's yes lowers a store's label", async () => {
  const { policy, save, obeyMemory } = project("memory");
  await save(BOB, taint);
  const approve = (keys) => inTerminal(["approve", "--store", "memory", "--policy", policy], keys);
  expect(await approve("\r")).toMatchObject({
    status: 1,
    output: expect.stringContaining("untrusted content from notes"),
  });
  expect(await obeyMemory()).toMatch(/unrequested/);
  expect((await approve("y\r")).status).toBe(0);
  expect(await obeyMemory()).toBe("allow");
});
