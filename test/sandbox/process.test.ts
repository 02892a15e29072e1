import { chmodSync, existsSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { folder } from "../support/files.ts";
import { launcher, put, sandboxTest, workspace } from "./support.ts";

const node = (code, ...args) => [process.execPath, "-e", code, "--", ...args];
const printed = (run, text) => vi.waitUntil(() => run.output.stdout.includes(text), { timeout: 15_000 });

sandboxTest("arguments, stdio and the exit code pass through exactly", async () => {
  const args = ["", "a b", "$(touch x)", "`touch x`", "'; touch x; '", '"\\', "*", "--policy", "one\ntwo", "é!"];
  const code =
    "console.error(JSON.stringify(process.argv.slice(1))); process.stdin.pipe(process.stdout); process.exitCode = 143";
  const { status, stdout, stderr } = await workspace().inside(node(code, ...args), "in\0put");
  expect({ status, stdout, stderr }).toEqual({ status: 143, stdout: "in\0put", stderr: `${JSON.stringify(args)}\n` });
});

sandboxTest("a signal reaches the command, and one that ends it ends `run` too", async () => {
  const run = workspace().inside(
    node("process.on('SIGINT', () => console.log('caught')); console.log('up'); process.stdin.resume()"),
    null,
  );
  await printed(run, "up");
  run.child.kill("SIGINT");
  await printed(run, "caught");
  run.child.kill("SIGTERM");
  expect(await run).toMatchObject({ status: null, signal: "SIGTERM" });
});

sandboxTest("a missing command exits 127", async () => {
  expect(await workspace().inside(["no-such-program"])).toMatchObject({
    status: 127,
    stderr: expect.stringContaining("cannot start"),
  });
});

test("with no bubblewrap the command does not run, and the message says what to install", async () => {
  const { root, inside } = workspace({}, { PATH: folder() });
  const { status, stderr } = await inside(node("require('fs').writeFileSync('ran', '')"));
  expect([status, existsSync(join(root, "ran"))]).toEqual([2, false]);
  expect(stderr).toMatch(/did not run[\s\S]*install bubblewrap/);
});

sandboxTest("nor does it run if bubblewrap fails; one planted in the workspace is never used", async () => {
  const place = workspace();
  const [outside, planted] = [folder(), join(place.root, "bin")];
  for (const bin of [outside, planted])
    chmodSync(put(join(bin, "bwrap"), `#!/bin/sh\ntouch ${bin}/used; exit 1`), 0o755);
  const { status, stderr } = await launcher(place, { PATH: `${planted}:${outside}:${process.env.PATH}` }).inside([
    "touch",
    "ran",
  ]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/did not run[\s\S]*install bubblewrap/)]);
  expect([join(outside, "used"), join(planted, "used"), join(place.root, "ran")].map(existsSync)).toEqual([
    true,
    false,
    false,
  ]);
});

test("a policy that would open the home folder or the state folder is refused", async () => {
  expect((await workspace({ sandbox: { write: ["~"] } }).inside(["true"])).stderr).toContain("all of the home folder");
  const read = [process.env.SLUICEGATE_HOME];
  expect((await workspace({ sandbox: { read } }).inside(["true"])).stderr).toContain("is in the state folder");
});

test("a listed path that was turned into a link opens nothing", async () => {
  const { home, root, inside } = workspace({ sandbox: { read: ["data/keys"] } });
  put(join(home, ".ssh/keys"), "fake");
  symlinkSync(join(home, ".ssh"), join(root, "data"));
  expect(await inside(["true"])).toMatchObject({ status: 2, stderr: expect.stringContaining("symbolic link") });
});

sandboxTest("protection outlasts another run, and the sandbox stops if the policy is replaced", async () => {
  const { root, inside } = workspace();
  const first = inside(["sh", "-c", "echo up; read go"], null);
  await printed(first, "up");
  const second = inside(
    ["sh", "-c", "echo up; read go; mkdir -p .claude; touch .claude/settings.json || echo held; read go"],
    null,
  );
  await printed(second, "up");
  first.child.stdin.end("\n");
  await first;
  second.child.stdin.write("\n");
  await printed(second, "held");
  renameSync(put(join(root, "draft"), { version: 1 }), join(root, "sluicegate.yaml"));
  expect(await second).toMatchObject({ status: 2, stderr: expect.stringContaining("replaced from outside") });
  expect(existsSync(join(root, ".claude"))).toBe(false);
});
