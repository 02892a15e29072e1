import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sluicegate } from "../support/cli.ts";
import { hooked, machineWith } from "./support.ts";

const run = ({ home, cwd, root }, ...args) =>
  sluicegate(args, { cwd, env: { HOME: home, SLUICEGATE_HOME: join(home, "state"), SLUICEGATE_SYSTEM_ROOT: root } });

test("a sound set-up exits 0, and nothing is written", () => {
  const machine = hooked();
  const listing = () => [machine.home, machine.cwd].map((folder) => readdirSync(folder, { recursive: true }));
  const before = listing();
  const { status, stdout } = run(machine, "audit", "--json");
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ trifecta: true, servers: [{ name: "github" }, { name: "mail" }] });
  expect(listing()).toEqual(before);
});

test("a hole exits 1, and replay allows every call of its path", () => {
  const machine = hooked({ circle: ["https://github.com/*"] }, {});
  expect(run(machine, "audit", "--paths", "paths.jsonl").status).toBe(1);
  const { status, stdout } = run(machine, "replay", "--check", "paths.jsonl");
  expect(status).toBe(0);
  expect(stdout).toContain("allow git.fetch");
});

test.each([
  [["broken.json"], /broken\.json:1/],
  [["missing.json"], /no such file/],
  [["--live"], /needs a terminal/],
])("audit %s exits 2", (args, message) => {
  const { status, stdout, stderr } = run(machineWith({ "broken.json": "{ nope" }), "audit", ...args);
  expect(status).toBe(2);
  expect(stdout + stderr).toMatch(message);
});
