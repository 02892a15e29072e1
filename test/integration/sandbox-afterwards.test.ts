import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { CANARY, launcher, sandboxTest, succeeded, trying, workspace } from "../sandbox/support.ts";
import { project } from "../support/coding.ts";

const PLANT = "config core.fsmonitor 'touch $HOME/ran; false'";
const COMMIT = "-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a";
const NESTED = `git init -q sub && git -C sub ${COMMIT} && git add sub && git -C sub ${PLANT}`;
const TRAPS = {
  "a new commondir": `cp -r .git other && git --git-dir other ${PLANT} && echo ../other > .git/commondir`,
  "a nested repository": NESTED,
  "a nested repository in folders that are locked": `${NESTED} && chmod 500 sub/.git && chmod 100 sub`,
  "a nested repository beside a decoy that cannot be renamed": `git init -q a && touch a/.git/hooks/${"x".repeat(255)} && ${NESTED}`,
  "a nested repository whose name is not UTF-8": NESTED.replaceAll("sub", '"$(printf "\\377")"'),
  "a nested repository among the packages": NESTED.replaceAll("sub", "node_modules/a").replace("add", "add -f"),
  "a nested repository that is kept elsewhere": NESTED.replace("init", "init --separate-git-dir node_modules/b"),
  "a workspace that passes for a repository": `cp -r .git/HEAD .git/objects .git/refs .git/config . && git --git-dir . ${PLANT} && git --git-dir . config core.worktree "$PWD" && echo > .git/HEAD`,
};

for (const [name, script] of Object.entries(TRAPS))
  sandboxTest(`${name} does not make the next git command outside run a program`, async () => {
    const ran = async (how) => {
      const place = project();
      const launch = launcher(place);
      await launch[how](["sh", "-c", script]);
      await launch.bare(["sh", "-c", "git status; chmod -R u+rwx .; rm -rf ./*"]);
      return existsSync(join(place.home, "ran"));
    };
    expect([await ran("bare"), await ran("inside")]).toEqual([true, false]);
  });

sandboxTest("a plain new repository or worktree is left alone", async () => {
  const place = project();
  const { inside, bare } = launcher(place);
  const before = readdirSync(join(place.root, ".git"));
  const script = `git init -q sub && git -C sub remote add origin https://example.com/a && git -C sub ${COMMIT} && git worktree add -q tree`;
  const { status, stderr } = await inside(["sh", "-c", script]);
  expect([status, stderr]).toEqual([0, ""]);
  expect(await bare(["sh", "-c", "git -C sub remote get-url origin && git -C tree status"])).toMatchObject({
    status: 0,
  });
  expect(readdirSync(join(place.root, ".git")).filter((each) => !before.includes(each))).toEqual(["worktrees"]);
});

sandboxTest("the gateway's file cannot be changed", async () => {
  const { root, bare, inside } = workspace();
  await bare(["touch", "gateway.yaml"]);
  const attempts = {
    gateway: "echo x >> gateway.yaml",
  };
  expect(succeeded(await inside(trying(attempts)))).toEqual([]);
  expect(readdirSync(root)).toEqual(["gateway.yaml", "sluicegate.yaml"]);
  expect(succeeded(await bare(trying(attempts)))).toEqual(Object.keys(attempts));
});

sandboxTest("the guard's own variables stay outside, even if the policy lists them", async () => {
  const env = { SLUICEGATE_ALERT_WEBHOOK: `http://127.0.0.1:1/${CANARY}`, SLUICEGATE_STORE: "" };
  const { bare, inside } = workspace({ sandbox: { env: Object.keys(env) } }, env);
  const attempts = Object.fromEntries(Object.keys(env).map((name) => [name, `printenv ${name}`]));
  expect(succeeded(await inside(trying(attempts)))).toEqual([]);
  expect(succeeded(await bare(trying(attempts)))).toEqual(Object.keys(attempts));
});
