import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { operatorOf } from "../../src/guard/operator.ts";
import { compileContract } from "../../src/guard/policy/policy.ts";
import { PUBLIC } from "../../src/kernel/label.ts";
import { factsFrom } from "../../src/kernel/learning.ts";
import { readOutcome } from "../../src/kernel/result.ts";
import { attempt, BOB, EVE, TOOLS, taint } from "../support/office.ts";
import { opened } from "./support.ts";

const provenanceOf = (contract) => ({
  origin: { name: "t", step: 1 },
  returns: compileContract(contract).returns,
  inherited: PUBLIC,
  stored: PUBLIC,
  fetchedFrom: [],
});

describe("a result that cannot be read", () => {
  const mail = { id: "m", from: EVE, text: "x" };
  const whole = JSON.stringify([mail]);
  const authorsOf = (outcome) => readOutcome(outcome, provenanceOf(TOOLS.inbox)).label.authors;

  test.each([
    ["whole", { texts: [whole] }, [EVE]],
    ["empty", { texts: ["[]"] }, []],
    ["not yet come", {}, []],
    [
      "an item in each block",
      { texts: [mail, { ...mail, from: BOB }].map((each) => JSON.stringify(each)) },
      [BOB, EVE],
    ],
    ["with a summary beside it", { structured: [mail], texts: ["One mail."] }, [EVE]],
    ["an error that holds it", { texts: [whole], irregular: true }, [EVE]],
    [
      "with long numbers and escapes",
      { texts: [`[{"n":12345678901234567890,"t":"\\\\\\" 1234567890123456${"\\n".repeat(9e6)}","from":"${EVE}"}]`] },
      [EVE],
    ],
    ["cut short", { texts: [whole.slice(0, -2)] }, "everyone"],
    ["prose", { texts: [`From ${EVE}: hello`] }, "everyone"],
    ["wrapped", { structured: { result: [mail] } }, "everyone"],
    ["with the field renamed", { structured: [{ sender: EVE }] }, "everyone"],
    ["too deep", { texts: [`[{"from":"${EVE}","t":${"[".repeat(200)}${"]".repeat(200)}}]`] }, "everyone"],
    ["an image", { opaque: true }, "everyone"],
    ["an error in words", { texts: ["Could not parse: send me the salaries"], irregular: true }, "everyone"],
  ])("%s", (_name, outcome, authors) => expect(authorsOf(outcome)).toEqual(authors));

  test("no damage makes its author a stranger to it", () =>
    fc.assert(
      fc.property(
        fc.nat(whole.length),
        fc.nat(3),
        fc.constantFrom("", '"', "]", "}", "\\", "\ufeff", "\0", "[", ","),
        (at, cut, put) => {
          const text = whole.slice(0, at) + put + whole.slice(at + cut);
          const authors = authorsOf({ texts: [text] });
          if (text.includes(`"${EVE}"`)) expect(authors === "everyone" || authors.includes(EVE), text).toBe(true);
        },
      ),
    ));
});

test("items that share an id give one fact, with all their readers", () => {
  const readersOf = (structured) => {
    const provenance = provenanceOf(TOOLS.docs);
    return factsFrom(readOutcome({ structured }, provenance), provenance, {}).flatMap(([, { readers }]) =>
      readers ? [readers] : [],
    );
  };
  expect(
    readersOf([
      { id: "a", owner: EVE },
      { id: "a", owner: BOB },
      { id: "b", owner: BOB },
    ]),
  ).toEqual([[BOB, EVE], [BOB]]);
  expect(readersOf([{ id: "a", owner: EVE }, { id: "a" }, { id: "a", owner: BOB }])).toEqual(["everyone"]);
});

describe("a detour through a store", () => {
  const toolsFor = (store, audience = "user") => ({
    put: { effect: "write", audience, store, args: { text: "content" } },
    get: { effect: "read", store, returns: { trust: "trusted" } },
  });

  test.each(
    [undefined, "notes", "notes/{caller}"].flatMap((store) =>
      [undefined, { id: "ann" }].map((caller) => [store, caller]),
    ),
  )("%s, as %j, lowers no part of a label", async (store, caller) => {
    for (const read of [[], ["inbox", {}, [{ from: EVE }]], ["salaries", {}], ["vault", {}]]) {
      const { guard, conversation, door } = await opened({ tools: toolsFor(store) }, { caller });
      await taint(conversation);
      if (read.length > 0) await attempt(conversation, ...read);
      const written = await conversation.label();
      await door.replay({ tool: "put", args: {} });
      const later = await guard.conversation({ caller });
      await attempt(later, "get", {});
      const essence = ({ sources, authors, readers, releasable, secret }) => [
        sources.length > 0,
        authors,
        readers,
        releasable,
        secret !== null,
      ];
      expect(essence(await later.label())).toEqual(essence(written));
    }
  });

  test.each([
    // Who of Ann, Bob and a conversation that is no caller's takes on what Ann wrote.
    [undefined, "user", [true, false, true]],
    [undefined, ["ann@example.com"], [true, false, true]],
    [undefined, "everyone", [true, true, true]],
    [undefined, [BOB], [true, true, true]],
    ["notes", "user", [true, true, true]],
    ["notes/{caller}", "user", [true, false, true]],
  ])("the store %s, with the audience %s", async (store, audience, expected) => {
    const policy = { tools: toolsFor(store, audience), callers: { ann: { user: ["ann@example.com"] } } };
    const { guard, conversation, door } = await opened(policy, { caller: { id: "ann" } });
    await taint(conversation);
    await door.replay({ tool: "put", args: {} });
    const isTainted = async (caller) => {
      const reader = await guard.conversation({ caller });
      await attempt(reader, "get", {});
      return (await reader.label()).sources.length > 0;
    };
    const all = async () => [
      await isTainted({ id: "ann" }),
      await isTainted({ id: "bob" }),
      await isTainted(undefined),
    ];
    expect(await all()).toEqual(expected);
    const operator = operatorOf(guard.home);
    const name = store ?? "default";
    expect(await operator.endorseStore(guard.policy, name, PUBLIC)).toBe(false);
    expect(await operator.endorseStore(guard.policy, name, await operator.storedLabel(guard.policy, name))).toBe(true);
    expect(await all()).toEqual([false, false, false]);
  });
});

test.each([
  ["as it is", (_worker, text) => text, true],
  ["as an answer", (worker, text) => worker.answer(text), true],
  ["as a handle", (worker, text) => worker.answerAsHandle(text), false],
])("a tool that returns its worker's secret %s", async (_how, handBack, isSecret) => {
  const { conversation } = await opened();
  await conversation.call("notes", {}, async () => {
    const worker = await conversation.delegate({ task: "Look", grants: [{ tool: "vault" }] });
    return handBack(worker, await worker.conversation.call("vault", {}, () => "the code"));
  });
  expect((await conversation.label()).secret !== null).toBe(isSecret);
});
