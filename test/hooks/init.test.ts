import { existsSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { sluicegate } from "../support/cli.ts";
import { project, REMOTE } from "../support/coding.ts";

const blank = () => {
  const place = project({ sandbox: false });
  rmSync(place.policy);
  const env = { HOME: place.home, SLUICEGATE_SYSTEM_ROOT: place.home };
  return { ...place, init: (...args) => sluicegate(["init", ...args], { cwd: place.root, env }) };
};

test("init writes a policy from the project, and never replaces one", () => {
  const { init, policy, git } = blank();
  git("remote", "set-url", "origin", "https://sam:fake-login@github.com/acme/shop.git");
  expect(init("--yes", "--private-remote", "--hosts", "docs.example.com", "localhost:3000").status).toBe(0);
  expect(loadPolicy(policy).settings.circle).toEqual([
    "web-search",
    "https://docs.example.com/*",
    "http://localhost:3000/*",
    "https://packages.example.com/",
    REMOTE,
  ]);
  const written = readFileSync(policy, "utf8");
  expect(written).not.toContain("fake-login");
  expect([init("--yes").status, readFileSync(policy, "utf8")]).toEqual([2, written]);
});

test("unasked, it trusts no remote and accepts no risk", () => {
  const { init, policy } = blank();
  expect(init().stderr).toContain("needs a terminal");
  expect(init("--yes", "--hosts", "github.com").stderr).toContain("anyone can receive data");
  expect(existsSync(policy)).toBe(false);
  init("--yes");
  expect(loadPolicy(policy).grants.map(({ tool }) => tool)).toEqual([
    "file.write",
    "git.change",
    "project.sandboxed",
    "package.install",
  ]);
});
