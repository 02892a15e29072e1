import fc from "fast-check";
import { expect, test } from "vitest";
import { fixture, inProcess, textOf } from "../support/gateway.ts";
import { BOB } from "../support/office.ts";

const mail = { to: BOB, body: "some data" };
const granted = () => fixture("raw", { circle: [BOB], grants: [{ tool: "mail", args: { to: BOB } }] }).policy;
const mayMail = async (client) => !(await client.call("mail", mail)).isError;

test("a secret holds at every gateway of the project, through any restarts, until a person resets it", () => {
  const steps = fc.array(fc.tuple(fc.constantFrom("vault", "restart", "reset", "mail", "mail"), fc.nat(2)), {
    minLength: 12,
    maxLength: 12,
  });
  const holds = async (sequence) => {
    const policy = granted();
    // The last has a name that outlives it, as `install` gives.
    const start = (index) => inProcess(policy, { conversation: { id: index === 2 ? policy : undefined } });
    const gateways = [await start(0), await start(1), await start(2)];
    let secret = false;
    for (const [step, index] of sequence) {
      if (step === "restart") gateways[index] = await start(index);
      else if (step === "mail") expect(await mayMail(gateways[index])).toBe(!secret);
      else {
        await (step === "reset" ? gateways[index].guard.resetLabel() : gateways[index].call("vault"));
        secret = step === "vault";
      }
    }
  };
  return fc.assert(fc.asyncProperty(steps, holds), { numRuns: 8 });
});

test("without sharing, or in another project, the secret gets out", async () => {
  const policy = granted();
  const reader = await inProcess(policy);
  await reader.call("vault");
  expect(textOf(await reader.call("mail", mail))).toMatch(/start afresh by running: sluicegate reset/);
  expect(await mayMail(await inProcess(policy, { conversation: { sharing: undefined } }))).toBe(true);
  expect(await mayMail(await inProcess(granted()))).toBe(true);
});

test("a reset leaves a gateway clean only if it would start so", async () => {
  const { policy } = fixture("raw");
  const whole = await inProcess(policy, { conversation: { wholeContext: true, sharing: { startsClean: true } } });
  await whole.call("read");
  expect(await mayMail(whole)).toBe(false);
  await whole.guard.resetLabel();
  expect(await mayMail(whole)).toBe(true);
  const partial = await inProcess(policy);
  await whole.guard.resetLabel();
  expect([await mayMail(partial), await mayMail(whole)]).toEqual([false, false]);
});

test("a project's earlier reset does not lower a conversation that comes to it from another", async () => {
  const [first, second, conversation] = [granted(), granted(), { id: "cursor" }];
  await (await inProcess(second)).guard.resetLabel();
  await (await inProcess(first, { conversation })).call("vault");
  expect(await mayMail(await inProcess(second, { conversation }))).toBe(false);
});

test("one server's approvals, tasks and handles are of no use at another", async () => {
  const { policy } = fixture("raw");
  const answer = ({ params }) => (params.task ? { task: { taskId: "t" } } : { content: [{ type: "text", text: "a" }] });
  const [one, other] = [await inProcess(policy, { answer, handles: true }), await inProcess(policy, { handles: true })];
  await one.guard.answer(/approve (\w+)/.exec(textOf(await one.call("mail", mail)))[1], "conversation");
  await one.call("read", {}, { task: {} });
  const handle = textOf(await one.call("read"));
  const works = async (client) => [
    await mayMail(client),
    "result" in (await client.request("tasks/get", { taskId: "t" })),
    !(await client.call("reveal_handle", { handle })).isError,
  ];
  expect([await works(other), await works(one)]).toEqual([
    [false, false, false],
    [true, true, true],
  ]);
});

test("in one conversation, a yes for one call holds at its own server, and a no at all", async () => {
  const { policy } = fixture("raw");
  const at = (folder) => inProcess(policy, { server: { command: ["server", folder] }, conversation: { id: policy } });
  const [one, other] = [await at("one"), await at("other")];
  const question = async (client, args) => /approve (\w+)/.exec(textOf(await client.call("mail", args)))[1];
  await one.guard.answer(await question(one, mail), true);
  expect([await mayMail(other), await mayMail(await at("one")), await mayMail(one)]).toEqual([false, true, false]);
  await one.guard.answer(await question(one, mail), false);
  await one.guard.answer(await question(one, { ...mail, body: "other data" }), "conversation");
  expect([await mayMail(one), await mayMail(other)]).toEqual([false, false]);
});
