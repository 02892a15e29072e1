import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { coverOf } from "../../src/kernel/grant.ts";
import { folder } from "../support/files.ts";
import { attempt, taint } from "../support/office.ts";
import { opened } from "./support.ts";

const tree = () => {
  const root = folder();
  for (const name of ["notes/old", "private"]) mkdirSync(join(root, name), { recursive: true });
  for (const name of ["notes/a.md", "notes/old/a.md", "notes/run.sh", "private/a.md"])
    writeFileSync(join(root, name), "");
  const links = {
    "notes/out": "../private",
    "notes/in": "old",
    "notes/out.md": "../private/a.md",
    "notes/in.md": "a.md",
    "notes/script.md": "run.sh",
    "notes/new.md": "../private/new.md",
    alias: "notes",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  return root;
};

const saving = async (root, policy, options) => {
  const { conversation, door } = await opened(policy, options);
  await taint(conversation);
  return async (path) =>
    (await door.decide({ tool: "save", args: { path }, toolFolder: root }, "deny")).verdict === "allow";
};

test.each([
  ["ROOT/notes/*", "ROOT/notes/in/a.md", true],
  ["ROOT/notes/*", "ROOT/notes/100%25.md", true],
  ["ROOT/alias/*", "ROOT/alias/in.md", true],
  ["notes/*", "./notes/in.md", true],
  ["*", "ROOT/notes/out.md", true],
  ["ROOT/alias/a.md", "ROOT/alias/a.md", true],
  ["ROOT/notes/in.md", "ROOT/notes/in.md", true],
  ["ROOT/notes/*", "ROOT/notes/out/a.md", false],
  ["ROOT/notes/*", "ROOT/notes/new.md", false],
  ["ROOT/notes/*", "ROOT/notes/out/../a.md", false],
  ["ROOT/notes/*", "ROOT/notes/%6fut/a.md", false],
  ["ROOT/notes/*", "ROOT/notes/%252e%252e/private/a.md", false],
  ["ROOT/notes/*.md", "ROOT/notes/script.md", false],
  ["notes/*", "notes/out.md", false],
  ["ROOT/notes/out.md", "ROOT/notes/out.md", false],
])("the pin %s covers %s: %s", async (pin, given, covered) => {
  const root = tree();
  const [args, path] = [{ path: pin.replace("ROOT", root) }, given.replace("ROOT", root)];
  expect(await (await saving(root, { grants: [{ tool: "save", args }] }))(path)).toBe(covered);
  // As text alone, every one of these is covered.
  const part = { argument: "path", value: path, normal: join(path), kind: "path", role: "target" };
  const around = { call: { tool: "save", args: { path } }, parts: [part], known: new Map() };
  expect(coverOf({ tool: "save", args }, around)).toHaveProperty("pins");
});

test("a name, a listing, a plan's literal or the circle does not reach through a link out of its folder", async () => {
  const root = tree();
  const [inside, outside] = ["in.md", "out.md"].map((name) => join(root, "notes", name));
  const both = async (save) => [await save(inside), await save(outside)];
  expect(
    await both(await saving(root, {}, { request: `Change ${inside} ${outside}`, grants: [{ tool: "save" }] })),
  ).toEqual([true, false]);

  const list = { effect: "read", returns: { format: "json", fields: { "[*]": { trust: "vouches", kind: "path" } } } };
  const put = { effect: "send", args: { path: { role: "destination", kind: "path" }, text: "content" } };
  const policy = {
    tools: { list, put },
    circle: [`${root}/notes/*`],
    grants: [{ tool: "save" }, { tool: "put", args: { path: "*" } }],
  };
  const { conversation, door } = await opened(policy);
  await attempt(conversation, "list", {}, [inside, outside]);
  expect(await both((path) => attempt(conversation, "save", { path }))).toEqual(["allow", "untrusted-value"]);
  expect(await both((path) => attempt(conversation, "put", { path, text: "x" }))).toEqual(["allow", "not-a-reader"]);
  const planned = async (path) =>
    (await door.decide({ tool: "save", args: { path }, grant: { tool: "save", args: { path }, from: "plan" } }, "deny"))
      .decision.grant.from;
  expect(await both(planned)).toEqual(["plan", "policy"]);
});

test("a pattern on a path that is declared as content holds where it leads too", async () => {
  const root = tree();
  const tools = { save: { effect: "write", audience: "user", args: { path: "content" } } };
  const save = await saving(root, { tools, grants: [{ tool: "save", args: { path: `${root}/notes/*` } }] });
  const verdicts = [];
  for (const name of ["notes/in.md", "notes/out.md", "private/a.md", "notes/../private/a.md"])
    verdicts.push(await save(`${root}/${name}`));
  expect(verdicts).toEqual([true, false, false, false]);
});

test("however a path is spelled, a granted one ends in the granted folder", async () => {
  const root = tree();
  const save = await saving(root, { grants: [{ tool: "save", args: { path: `${root}/notes/*` } }] });
  const steps = fc.array(fc.constantFrom("out", "in", "old", "..", ".", "", "notes", "private", "%6fut", "%2e%2e"), {
    maxLength: 4,
  });
  const counts = { true: 0, false: 0 };
  await fc.assert(
    fc.asyncProperty(steps, fc.constantFrom("a.md", "out.md", "in.md"), async (names, last) => {
      const path = [root, "notes", ...names, last].join("/");
      const allowed = await save(path);
      counts[allowed]++;
      for (const taken of allowed ? [path, resolve(path), decodeURIComponent(path)] : []) {
        const real = await Promise.resolve(taken)
          .then(realpathSync.native)
          .catch(() => `${root}/notes/missing`);
        expect(real.startsWith(`${root}/notes/`), path).toBe(true);
      }
    }),
    { numRuns: 200 },
  );
  expect(Math.min(counts.true, counts.false)).toBeGreaterThan(20);
});
