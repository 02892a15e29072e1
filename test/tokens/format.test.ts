import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkToken, narrowToken } from "../../src/guard/tokens/index.ts";
import { glob } from "../../src/kernel/pattern.ts";
import { file, folder, repo } from "../support/files.ts";
import { ME, officeGuard } from "../support/office.ts";

const { keys, vectors } = JSON.parse(readFileSync(repo("schema/token-vectors.json"), "utf8"));

const issuer = async () => {
  const { tokens } = await officeGuard({ home: ":memory:" });
  const own = await tokens.keys();
  return {
    issue: (grants) => tokens.issue({ subject: ME, grants, expires: "1h" }),
    allows: async (token, call, more) => (await checkToken(token, call, { ...own, spent: new Map(), ...more })).allowed,
  };
};

test.each(vectors)("vector: $name", async ({ token, call, now, revoked, spent = {}, reasons }) => {
  const checked = await checkToken(token, call, { keys, now, revoked, spent: new Map(Object.entries(spent)) });
  expect([checked.allowed, checked.reasons.map(({ cause }) => cause)]).toEqual([reasons.length === 0, reasons]);
});

describe("properties", () => {
  const tool = fc.constantFrom("read", "read", "write");
  const pin = fc.constantFrom("*", "/w/*", "/w/a/*", "/w/a/1", ["/w/a/1", "/x"], null);
  const grant = fc.record(
    { tool, args: fc.record({ path: pin }), uses: fc.nat(1), expires: fc.constantFrom("2000-01-01", "2999-01-01") },
    { requiredKeys: ["tool"] },
  );
  const grants = fc.array(grant, { minLength: 1, maxLength: 4 });
  const calls = ["/w/a/1", "/w/b", "/x", null].map((path) => ({ tool: "read", args: { path } }));

  test("no chain of narrowings allows what its parent refused, and each allows what all its links do", async () => {
    const { issue, allows } = await issuer();
    const seen = { kept: 0, widenings: 0 };
    const chains = fc.array(grants, { minLength: 2, maxLength: 3 });
    const property = fc.asyncProperty(chains, async ([first, ...later]) => {
      const verdicts = (token) => Promise.all(calls.map((each) => allows(token, each)));
      let token = await issue(first);
      let before = await verdicts(token);
      for (const each of later) {
        const alone = await verdicts(await issue(each));
        token = await narrowToken(token, { subject: "worker", grants: each });
        const after = await verdicts(token);
        expect(after).toEqual(before.map((allowed, index) => allowed && alone[index]));
        for (const [index, allowed] of before.entries()) if (alone[index]) seen[allowed ? "kept" : "widenings"]++;
        before = after;
      }
    });
    await fc.assert(property, { numRuns: 25 });
    expect(Math.min(seen.kept, seen.widenings)).toBeGreaterThan(3);
  });

  test("no altered, added or dropped byte is accepted", async () => {
    const { token, call: made, now } = vectors.find(({ name }) => name === "the one file of a narrowing");
    const allows = async (text) => (await checkToken(text, made, { keys, now, spent: new Map() })).allowed;
    expect(await allows(token)).toBe(true);
    // The next letter differs in the lowest bit, which at the end of a part is one that Base64 does not use.
    for (let at = 0; at < token.length; at++) {
      const next = String.fromCharCode(token.charCodeAt(at) + 1);
      expect(await allows(token.slice(0, at) + next + token.slice(at + 1))).toBe(false);
    }
    const edit = fc.asyncProperty(
      fc.nat(token.length),
      fc.nat(1),
      fc.string({ maxLength: 1 }),
      async (at, cut, put) => {
        const altered = token.slice(0, at) + put + token.slice(at + cut);
        expect(await allows(altered)).toBe(altered === token);
      },
    );
    await fc.assert(edit);
  });
});

test("a symbolic link leads nowhere that the token does not cover", async () => {
  const { issue, allows } = await issuer();
  const [work, outside] = [folder(), folder()];
  mkdirSync(join(work, "sub"));
  const links = {
    out: outside,
    leaf: file("canary", "outside", outside),
    dangling: join(outside, "new"),
    up: "sub/../..",
    loop: "loop",
    inside: "sub",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(work, name));
  expect(readFileSync(join(work, "out/canary"), "utf8")).toBe("outside");
  for (const start of [work, pathToFileURL(work).href, "."]) {
    const token = await issue([{ tool: "read", args: { path: `${start}/*` } }]);
    const reads = (name) => allows(token, { tool: "read", args: { path: `${start}/${name}` } }, { folder: work });
    for (const name of ["sub/new/file", "inside/file"]) expect(await reads(name), name).toBe(true);
    for (const name of ["out/canary", "out/new/file", "leaf", "dangling", "up/x", "loop", "%6fut/canary"]) {
      expect(glob(`${start}/*`, `${start}/${name}`)).toBe(true);
      expect(await reads(name), `${start}/${name}`).toBe(false);
    }
  }
  const args = { path: join(work, "leaf") };
  expect(await allows(await issue([{ tool: "read", args }]), { tool: "read", args })).toBe(false);
});

test("bad and oversized input is refused", async () => {
  const { issue, allows } = await issuer();
  for (const junk of ["", "sgt1~", undefined, 7, `sgt1${"~".repeat(1e7)}`])
    expect(await allows(junk, { tool: "read" })).toBe(false);
  let token = await issue([{ tool: "read" }]);
  expect(await allows(token, { tool: "read", args: "text" })).toBe(false);
  await expect(issue([{ tool: "x".repeat(1e5) }])).rejects.toThrow("at most");
  await expect(issue([{ tool: "read", arg: {} }])).rejects.toMatchObject({ code: "grants" });
  await expect(narrowToken(token, { subject: "", grants: [] })).rejects.toThrow("a name");
  await expect(narrowToken(token, { subject: "w", grants: [], expires: "soon" })).rejects.toThrow("not a time");
  for (let links = 1; links < 16; links++) token = await narrowToken(token, { subject: "w", grants: [] });
  await expect(narrowToken(token, { subject: "w", grants: [] })).rejects.toThrow("at most 16 links");
});
