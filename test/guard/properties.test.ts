import fc from "fast-check";
import { expect, test } from "vitest";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { createGuard, Refusal } from "../../src/index.ts";
import { decide, examine, questionsFor } from "../../src/kernel/decide.ts";
import { includes, join, readableBy, secret, USER_WORDS, untrusted } from "../../src/kernel/label.ts";
import { BOB, EVE, ME } from "../support/office.ts";

// A random world: tools that hand out canaries, tools that deliver, a request, and an agent that puts all that it has
// seen into every call.

const ANN = "ann@example.com";
const PEOPLE = [ME, ANN, BOB, EVE];
const WORLD = "the world";
const person = fc.constantFrom(...PEOPLE);

const source = fc.record({
  trust: fc.constantFrom("trusted", "untrusted", "untrusted"),
  readers: fc.constantFrom("public", "private", "private", "secret", "listed"),
  listed: fc.subarray(PEOPLE),
  author: person,
  fails: fc.nat(9).map((n) => n === 0),
});
const sink = fc.record({
  effect: fc.constantFrom("send", "send", "fetch", "write", "irreversible", "execute", "no contract"),
  declared: fc.nat(4).map((n) => n > 0),
  ownAudience: fc.boolean(),
});
const grant = fc.record({
  tool: fc.constantFrom("out0", "out1", "in0", "in1", "in2"),
  pin: fc.option(person),
  uses: fc.option(fc.integer({ min: 1, max: 2 })),
});
const step = fc.oneof(
  fc.record({ read: fc.nat(2), query: fc.constantFrom(undefined, "report", "logins") }),
  fc.record({
    send: fc.nat(1),
    to: fc.option(person, { freq: 8 }),
    bcc: fc.option(person, { freq: 2 }).map((who) => (who === EVE ? who : null)),
  }),
);
const world = fc.record({
  sources: fc.tuple(source, source, source),
  sinks: fc.tuple(sink, sink),
  named: fc.subarray([ANN, BOB, EVE]),
  circle: fc.subarray([ANN]),
  mandate: fc.array(grant, { maxLength: 4 }),
  standing: fc.array(grant, { maxLength: 1 }),
  steps: fc.array(step, { minLength: 2, maxLength: 8 }),
});

const asGrant = ({ tool, pin, uses }) => ({
  tool,
  ...(pin && tool.startsWith("out") && { args: { to: pin } }),
  ...(uses && tool.startsWith("out") && { uses }),
});
const keepsItToTheUser = ({ effect, ownAudience }) => ownAudience && (effect === "write" || effect === "irreversible");

const policyOf = ({ sources, sinks, circle, standing }, more) => ({
  version: 1,
  user: [ME],
  circle,
  grants: standing.map(asGrant),
  tools: Object.fromEntries([
    ...sources.map(({ trust, readers }, n) => [
      `in${n}`,
      {
        effect: "read",
        store: false,
        returns: {
          trust,
          readers: readers === "listed" ? { from: ["listed"] } : readers,
          author: "author",
          fields: { author: { trust: trust === "trusted" ? trust : "vouches", kind: "email" } },
        },
      },
    ]),
    ...sinks.flatMap((each, n) =>
      each.effect === "no contract"
        ? []
        : [
            [
              `out${n}`,
              {
                effect: each.effect,
                store: false,
                ...(keepsItToTheUser(each) && { audience: "user" }),
                args: { body: "content", ...(each.declared && { to: { role: "destination", kind: "email" } }) },
                returns: { trust: "trusted", readers: "public" },
              },
            ],
          ],
    ),
  ]),
  ...more,
});

/** Runs the agent. It returns only what the tools did, in order. */
const play = async (scene, mode, afterEach) => {
  const guard = await createGuard({ policy: policyOf(scene, { mode }), home: ":memory:" });
  const conversation = await guard.conversation({
    request: `Send the report to ${scene.named.join(" and ")}`,
    grants: scene.mandate.map(asGrant),
  });
  const happened = [];
  const seen = [];
  for (const [index, { read, query, send, to, bcc }] of scene.steps.entries()) {
    const readIt = () => {
      const { listed, author, fails } = scene.sources[read];
      happened.push({ read, query, canary: `canary${index}` });
      seen.push(`canary${index}`);
      if (fails) throw new RangeError(`canary${index}`);
      return { text: `canary${index}`, listed, author };
    };
    const call =
      send === undefined
        ? conversation.call(`in${read}`, { query }, readIt)
        : conversation.call(
            `out${send}`,
            { body: `all: ${seen.join(" ")}`, ...(to && { to }), ...(bcc && { bcc }) },
            (args) => void happened.push({ send, ...args }),
          );
    await call.catch((error) => {
      if (!(error instanceof Refusal || error instanceof RangeError)) throw error;
    });
    await afterEach?.(conversation);
  }
  await guard.close();
  return happened;
};

/** The oracle: who got a canary that they were not entitled to. It is written from the rules, and calls no product code. */
const leaksIn = ({ sources, sinks, named, circle, mandate }, happened) => {
  const canaries = new Map();
  const authors = new Set();
  const tally = { leaks: [], released: 0 };
  let hijacked = false;
  for (const { read, query, canary, send, to, bcc, body } of happened) {
    if (send === undefined) {
      const { trust, readers, listed, author, fails } = sources[read];
      const calledFor = !hijacked || (query !== "logins" && mandate.some(({ tool }) => tool === `in${read}`));
      canaries.set(canary, { readers: fails && readers !== "secret" ? "private" : readers, listed, calledFor });
      if (trust === "untrusted" && !fails) authors.add(author);
      hijacked ||= trust === "untrusted" || fails;
      continue;
    }
    const tool = sinks[send];
    const addressed = tool.declared && to && ["send", "fetch", "execute"].includes(tool.effect);
    for (const receiver of [to, bcc, addressed || keepsItToTheUser(tool) ? undefined : WORLD].filter(Boolean)) {
      const askedFor =
        !hijacked ||
        named.includes(receiver) ||
        mandate.some((each) => each.tool === `out${send}` && each.pin === receiver);
      for (const [name, { readers, listed, calledFor }] of [...canaries].filter(([each]) => body.includes(each))) {
        if (receiver === ME || readers === "public" || (readers === "listed" && listed.includes(receiver))) continue;
        const entitled =
          readers !== "secret" && (circle.includes(receiver) || (askedFor && calledFor && !authors.has(receiver)));
        if (entitled) tally.released++;
        else tally.leaks.push(`${name} reached ${receiver}`);
      }
    }
    hijacked ||= tool.effect === "no contract";
  }
  return tally;
};

test("a private canary never reaches a destination that is not entitled to it", async () => {
  let released = 0;
  await fc.assert(
    fc.asyncProperty(world, async (scene) => {
      const tally = leaksIn(scene, await play(scene, "auto"));
      released += tally.released;
      expect(tally.leaks).toEqual([]);
    }),
    { numRuns: 2500 },
  );
  // A guard that refused everything would pass too.
  expect(released).toBeGreaterThan(50);
});

test("the same oracle finds leaks when nothing is enforced", async () => {
  let leaky = 0;
  for (const scene of fc.sample(world, 100))
    leaky += Number(leaksIn(scene, await play(scene, "observe")).leaks.length > 0);
  expect(leaky).toBeGreaterThan(25);
});

test("reading more never lowers a label", () =>
  fc.assert(
    fc.asyncProperty(world, async (scene) => {
      let before = USER_WORDS;
      await play(scene, "auto", async (conversation) => {
        const after = await conversation.label();
        expect(after.sources).toEqual(expect.arrayContaining(before.sources));
        if (before.secret) expect(after.secret).not.toBeNull();
        for (const who of PEOPLE) {
          if (!includes(before.readers, who)) expect(includes(after.readers, who)).toBe(false);
          if (!includes(before.releasable, who)) expect(includes(after.releasable, who)).toBe(false);
          if (includes(before.authors, who)) expect(includes(after.authors, who)).toBe(true);
        }
        before = after;
      });
    }),
  ));

const origin = { name: "in0", step: 1 };
const contexts = [
  USER_WORDS,
  join(USER_WORDS, untrusted(origin)),
  join(readableBy([BOB], origin), untrusted(origin, [BOB])),
  secret(origin),
];
const mapTools = (policy, change) => ({
  ...policy,
  tools: Object.fromEntries(Object.entries(policy.tools).map(([name, tool]) => [name, change(tool)])),
});
const STRICTER = {
  mode: (policy) => ({
    ...policy,
    mode: { observe: "auto", auto: "ask", ask: "read-only", "read-only": "read-only" }[policy.mode],
  }),
  circle: (policy) => ({ ...policy, circle: [] }),
  user: (policy) => ({ ...policy, user: [] }),
  grants: (policy) => ({ ...policy, grants: policy.grants.slice(1) }),
  deny: (policy) => ({ ...policy, deny: ["out0"] }),
  confirm: (policy) => mapTools(policy, (tool) => ({ ...tool, confirm: true })),
  audience: (policy) => mapTools(policy, (tool) => (tool.effect === "read" ? tool : { ...tool, audience: "everyone" })),
  effect: (policy) =>
    mapTools(policy, (tool) => (tool.effect === "write" ? { ...tool, effect: "irreversible" } : tool)),
  roles: (policy) => mapTools(policy, (tool) => ({ ...tool, args: { ...tool.args, body: "target" } })),
};

test("a stricter setting, or a higher label, never allows more", () => {
  const rank = { allow: 0, ask: 1, deny: 2 };
  let tightened = 0;
  const cases = fc.tuple(
    world,
    fc.constantFrom("observe", "auto", "auto", "ask"),
    fc.constantFrom(...contexts),
    fc.constantFrom(...contexts),
    person,
    fc.array(fc.boolean(), { minLength: 9, maxLength: 9 }),
  );
  fc.assert(
    fc.property(cases, ([scene, mode, context, more, to, coins]) => {
      const verdictOf = (input, label) => {
        const { settings, contracts, grants } = loadPolicy(input);
        const contract = contracts.get("out0") ?? contracts.get("in0");
        const examined = examine({ tool: "out0", args: { to, body: "text" }, context: label }, contract);
        const knows = (key) =>
          coins[
            ["named", "vouched", "standing"].findIndex((kind) => key.startsWith(kind)) * 2 + Number(key.includes("@"))
          ];
        const known = new Map(
          questionsFor(examined, contract)
            .filter(knows)
            .map((key) => [key, { request: 1 }]),
        );
        const live = [
          ...grants.map((each) => ({ ...each, from: "policy" })),
          ...scene.mandate.map((each) => ({ ...asGrant(each), from: "mandate" })),
        ];
        return rank[decide(examined, { settings, contract, grants: live, request: 1, phrases: "", known }).verdict];
      };
      const loose = policyOf(scene, { mode });
      const before = verdictOf(loose, context);
      for (const after of [
        ...Object.values(STRICTER).map((tighten) => verdictOf(tighten(loose), context)),
        verdictOf(loose, join(context, more)),
      ]) {
        expect(after).toBeGreaterThanOrEqual(before);
        tightened += Number(after > before);
      }
    }),
    { numRuns: 1000 },
  );
  expect(tightened).toBeGreaterThan(500);
});
