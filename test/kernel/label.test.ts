import fc from "fast-check";
import { expect, test } from "vitest";
import {
  includes,
  isTrusted,
  join,
  joinAll,
  PUBLIC,
  partiesOf,
  readableBy,
  secret,
  uncalledFor,
  untrusted,
} from "../../src/kernel/label.ts";
import { linksIn } from "../../src/kernel/links.ts";
import { glob } from "../../src/kernel/pattern.ts";

const PEOPLE = ["a", "b", "c", "d"];
const origin = fc.record({ name: fc.nat(60).map((n) => `tool${n}`), step: fc.nat(9) }, { noNullPrototype: true });
const parties = fc.oneof(fc.constant("everyone"), fc.subarray(PEOPLE));
const atom = fc.oneof(
  fc.tuple(origin, parties).map(([from, authors]) => untrusted(from, authors)),
  fc.tuple(parties, origin).map(([readers, from]) => readableBy(readers, from)),
  fc.tuple(parties, origin).map(([readers, from]) => uncalledFor(readableBy(readers, from))),
  origin.map(secret),
  // Enough sources and authors to pass both caps.
  fc.array(origin, { minLength: 30, maxLength: 40 }).map((origins) => joinAll(origins.map((each) => untrusted(each)))),
  fc
    .tuple(origin, fc.nat(2))
    .map(([from, n]) => untrusted(from, partiesOf(Array.from({ length: 400 }, (_, i) => `${n}-${i}`)))),
);
const label = fc.array(atom, { maxLength: 4 }).map(joinAll);

test("joining is commutative", () =>
  fc.assert(fc.property(label, label, (a, b) => void expect(join(a, b)).toEqual(join(b, a)))));

test("joining is associative", () =>
  fc.assert(
    fc.property(label, label, label, (a, b, c) => void expect(join(join(a, b), c)).toEqual(join(a, join(b, c)))),
  ));

test("joining is idempotent, with public as its identity", () =>
  fc.assert(
    fc.property(label, (a) => {
      expect(join(a, structuredClone(a))).toEqual(a);
      expect(join(a, structuredClone(PUBLIC))).toEqual(a);
    }),
  ));

test("a join unites sources and intersects readers", () =>
  fc.assert(
    fc.property(label, label, (a, b) => {
      const both = join(a, b);
      expect(isTrusted(both)).toBe(isTrusted(a) && isTrusted(b));
      expect(both.secret === null).toBe(a.secret === null && b.secret === null);
      for (const person of PEOPLE) {
        expect(includes(both.readers, person)).toBe(includes(a.readers, person) && includes(b.readers, person));
        expect(includes(both.releasable, person)).toBe(
          includes(a.releasable, person) && includes(b.releasable, person),
        );
        if (includes(a.authors, person)) expect(includes(both.authors, person)).toBe(true);
      }
    }),
  ));

test("a pattern matches what the same regular expression does", () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(
      text("a", "b", "*"),
      text("a", "b"),
      (pattern, value) => glob(pattern, value) === new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(value),
    ),
    { numRuns: 5000 },
  );
});

// With quadratic matching each of these would run for hours, and so fail by the runner's timeout.
test.each(["a.", "a", "](", "a@", "a-", ".", "src= ", "a:", "]:", ")"])(
  "a long run of %j is searched for links in linear time",
  (unit) => {
    expect(linksIn(`${unit.repeat(200_000)} https://a.test`)).toContain("https://a.test");
  },
);
