import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { replaceByCopy } from "../../src/doors/sandbox/hard-links/copy.ts";
import { detachHardLinks } from "../../src/doors/sandbox/hard-links.ts";
import { cleanEnv, folder } from "../support/files.ts";
import { put } from "./support.ts";

const link = (from, path) => {
  mkdirSync(dirname(path), { recursive: true });
  linkSync(from, path);
  return path;
};
const stored = () => put(join(folder(), "stored"), "clean");
const reaches = (path, other) => {
  const before = readFileSync(other, "utf8");
  appendFileSync(path, "poison");
  return readFileSync(other, "utf8") !== before;
};

test("a file with a name outside becomes a copy, with its mode and time", () => {
  const [root, outside] = [folder(), stored()];
  const paths = ["a", "node_modules/b/index.js"].map((name) => link(outside, join(root, name)));
  expect(reaches(paths[0], outside)).toBe(true);
  chmodSync(outside, 0o751);
  utimesSync(outside, 1000, 2000);
  expect(detachHardLinks(root)).toBe(2);
  for (const path of paths) {
    expect(statSync(path)).toMatchObject({ mode: 0o100751, mtimeMs: 2_000_000 });
    expect(readFileSync(path, "utf8")).toBe("cleanpoison");
    expect(reaches(path, outside)).toBe(false);
  }
  expect(readdirSync(root)).toEqual(["a", "node_modules"]);
});

test("links within the workspace stay, unless one name is protected", () => {
  const root = folder();
  const [built, policy] = [put(join(root, "target/deps/app"), ""), put(join(root, "sluicegate.yaml"), "")];
  const [output, alias] = [link(built, join(root, "target/app")), link(policy, join(root, "alias"))];
  const { ino } = statSync(policy);
  expect(detachHardLinks(root, [policy])).toBe(1);
  expect([reaches(output, built), reaches(alias, policy), statSync(policy).ino]).toEqual([true, false, ino]);
});

test("it follows no symbolic link, even one that is swapped in after the walk", () => {
  const [root, outside] = [folder(), stored()];
  const other = link(outside, join(folder(), "other"));
  symlinkSync(dirname(outside), join(root, "folder"));
  symlinkSync(outside, join(root, "file"));
  expect(detachHardLinks(root)).toBe(0);
  expect(() => replaceByCopy([join(root, "folder/stored")], () => false)).toThrow("replaced by a link");
  expect(() => replaceByCopy([join(root, "file")], () => false)).toThrow("ELOOP");
  expect(reaches(other, outside)).toBe(true);
});

test("a later call sees an install, a new link and a clone that were made meanwhile", async () => {
  const root = folder();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Sam", "-c", "user.email=sam@example.com", ...args], {
      cwd: root,
      env: cleanEnv(),
    });
  git("init", "-q");
  git("commit", "-q", "--allow-empty", "-m", "Start");
  // More folders than a call looks through in turn.
  for (let n = 0; n < 1000; n++) put(join(root, `node_modules/old/${n}/index.js`), "");
  put(join(root, "node_modules/@acme/cart/lib/index.js"), "");
  await sleep(30);
  expect(detachHardLinks(root)).toBe(0);

  rmSync(join(root, "node_modules/@acme/cart"), { recursive: true });
  for (const name of ["node_modules/@acme/cart/lib/index.js", "api/.venv/lib/python3/site-packages/a/b.py"])
    link(stored(), join(root, name));
  expect(detachHardLinks(root)).toBe(2);
  git("clone", "-q", ".", folder());
  expect(detachHardLinks(root)).toBe(2);

  linkSync(join(root, "node_modules/old/999/index.js"), join(folder(), "second"));
  let calls = 0;
  while (calls < 2000 && detachHardLinks(root) === 0) calls++;
  expect(calls).toBeLessThan(2000);
});

test("half a copy that a crash has left is removed", () => {
  const root = folder();
  put(join(root, `.sluicegate-copy-${execFileSync("sh", ["-c", "printf $$"])}`), "half");
  detachHardLinks(root);
  expect(readdirSync(root)).toEqual([]);
});
