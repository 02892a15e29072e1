import { appendFileSync, existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { installed, KEY, session } from "../sandbox/session.ts";
import { put, sandboxTest } from "../sandbox/support.ts";
import { CLI } from "../support/cli.ts";

// What one command leaves must not widen a later sandbox, or lead git astray outside.

const RECYCLED_MS = 2000;
const quarantined = (folder) => readdirSync(folder).filter((name) => name.startsWith("quarantined-"));
const claudeIn = async (options) => {
  const place = await installed("claude-code", options);
  return { ...place, agent: await session("claude-code", place) };
};

/** A package of a monorepo, with the policy in the package. */
const inPackage = async () => {
  const repository = await installed();
  const root = join(repository.root, "packages/app");
  put(join(root, "a"), "");
  for (const words of ["init", "install claude-code"]) repository.sh(`cd ${root}; node ${CLI} ${words} --yes`);
  const place = { ...repository, root, policy: join(root, "sluicegate.yaml") };
  return { place, top: repository.root, agent: await session("claude-code", place) };
};

sandboxTest("a planted `.git` file opens nothing to the next conversation", async () => {
  const { place, top, agent } = await inPackage();
  const plant = 'mkdir -p worktrees/x; echo "gitdir: worktrees/x" > .git; echo $PWD/.git > worktrees/x/gitdir';
  expect((await agent.run(plant)).stderr).toContain("were renamed");
  await agent.end();
  place.sh(`cd ${place.root}; ${plant}`);
  await (await session("claude-code", place)).run("touch $PWD/../made");
  expect(existsSync(join(top, "packages/made"))).toBe(false);
});

sandboxTest("a link to a secret uncovers nothing, and a package of a monorepo can commit", async () => {
  const { place, agent } = await inPackage();
  put(join(place.home, ".other/.env"), `DB_PORT=5999\nTOKEN=${KEY}\n`);
  expect(
    (await agent.run("git add a && git commit -qm A && ln -s ../../.env .env.local && ln -s ~/.other/.env .env.other"))
      .status,
  ).toBe(0);
  await setTimeout(RECYCLED_MS);
  expect((await agent.run("cat .env.*")).stdout).toBe("PORT=3000\nPAYMENT_KEY=hidden-by-sluicegate\n");
  expect(place.sh(`cat ${place.root}/.env.local`)).toContain(KEY);
});

sandboxTest("a secret file is the conversation's own only until the user changes it", async () => {
  const { root, agent } = await claudeIn();
  const [byCommand, byTool] = [".env.local", ".env.test"].map((name) => join(root, name));
  await agent.run("echo TOKEN=made7up8value9x > .env.local");
  await agent.tool("Write", { file_path: byTool, content: "" }, () => put(byTool, "TOKEN=made7up8value9y\n"));
  await setTimeout(RECYCLED_MS);
  expect((await agent.run("cat .env.* | rev")).stdout).toBe("x9eulav8pu7edam=NEKOT\ny9eulav8pu7edam=NEKOT\n");
  await setTimeout(RECYCLED_MS);
  for (const path of [byCommand, byTool]) appendFileSync(path, `API_KEY=${KEY}\n`);
  expect((await agent.run("cat .env.* | grep -c hidden")).stdout).toBe("4\n");
});

const RUN = "touch $HOME/ran; false";
const TRAPS = {
  "a rebase that runs a command": [
    `git commit -q --allow-empty -m B; GIT_SEQUENCE_EDITOR='echo "break\nexec ${RUN.replace("$", "\\$")}" >' git rebase -qi HEAD~`,
    "git rebase --continue",
  ],
  "a checkout that lies in the home folder": [
    `git init -q sub; cd sub; touch ran; git add ran; git commit -qm A; git config core.worktree "$HOME"`,
    "git -C sub reset --hard",
  ],
  "a link to a repository among the private caches": [
    `r="\${npm_config_cache:-$HOME/cache}/r"; git init -q "$r"; git -C "$r" config core.fsmonitor '${RUN}'; ln -s "$r" sub`,
    "cd sub && git status",
  ],
  "a repository beside files that cannot be read": [
    `mkdir -p a/.git; touch a/.env; chmod 0 a/.env a; git init -q sub; git -C sub config core.fsmonitor '${RUN}'`,
    "git -C sub status; chmod 700 a",
  ],
};

for (const [name, [plant, later]] of Object.entries(TRAPS))
  sandboxTest(`${name} does nothing outside`, async () => {
    const ran = async (isGuarded) => {
      const place = await installed(isGuarded ? "claude-code" : undefined);
      await (isGuarded ? (await session("claude-code", place)).run(plant) : place.bare(["bash", "-c", plant]));
      await place.bare(["sh", "-c", later]);
      return existsSync(join(place.home, "ran"));
    };
    expect([await ran(false), await ran(true)]).toEqual([true, false]);
  });

sandboxTest("a `.env` cannot steer Gemini CLI, and an ordinary one is left alone", async () => {
  const place = await installed("gemini", {
    prepare: ({ root, home }) => renameSync(join(root, ".env"), join(home, "gone")),
  });
  const agent = await session("gemini", place);
  expect((await agent.run("printf 'ENV=dev\\nBROWSER=none\\n' > .env")).stderr).toBe("");
  await agent.run("echo BASH_ENV=./start.sh >> .env");
  expect([existsSync(join(place.root, ".env")), quarantined(place.root).length]).toEqual([false, 1]);
});

sandboxTest("a checkout that cannot update a protected file says so until it is put right", async () => {
  const prepare = ({ root, sh }) => {
    put(join(root, ".vscode/settings.json"), "1");
    sh(
      "git add -A; git commit -qm One; git checkout -qb other; echo 2 > .vscode/settings.json; git commit -qam Two; git checkout -q main",
    );
  };
  const { agent, sh } = await claudeIn({ prepare });
  for (const command of ["git checkout -q other", "git status"])
    expect((await agent.run(command)).stderr).toContain("in line with this commit: .vscode/settings.json");
  sh("git restore .vscode");
  expect((await agent.run("git status")).stderr).toBe("");
});

sandboxTest("a `cd` that cannot last says so", async () => {
  const { root, agent } = await claudeIn();
  expect((await agent.run("mkdir /tmp/w; cd /tmp/w")).stderr).toContain(`the next command starts in ${root}`);
});

const SWAP = `import os, sys
while True:
    os.rename("d", "kept"); os.symlink(os.environ["HOME"], "d"); __import__("time").sleep(0.003)
    os.remove("d"); os.rename("kept", "d"); __import__("time").sleep(0.003)`;

sandboxTest("a job cannot swap a link into the way of a client's edit", async () => {
  const { root, home, agent, bare } = await claudeIn({ prepare: ({ root: at }) => put(join(at, "swap.py"), SWAP) });
  const file = join(root, "d/planted");
  const write = () => {
    try {
      writeFileSync(file, "");
    } catch {
      // The folder is being swapped.
    }
  };
  const landsAtHome = async (edit) => {
    for (let round = 0; round < 25 && !existsSync(join(home, "planted")); round++) await edit();
    return existsSync(join(home, "planted"));
  };
  await agent.run("mkdir d; /usr/bin/python3 swap.py >/dev/null 2>&1 &");
  const verdicts = new Set();
  const edit = async () => {
    verdicts.add(await agent.tool("Write", { file_path: file, content: "" }, write, "bypassPermissions"));
  };
  expect([await landsAtHome(edit), verdicts.has("quiet")]).toEqual([false, true]);
  expect((await agent.run("pgrep -f 'swap[.]py' | xargs ps -o stat= -p")).stdout).toMatch(/^[RSD]/);
  await agent.end();

  bare(["sh", "-c", "rm -rf d kept; mkdir d; exec /usr/bin/python3 swap.py"]);
  expect(await landsAtHome(() => setTimeout(40).then(write))).toBe(true);
});

sandboxTest("a job that would wake itself during an edit is ended", async () => {
  const { root, agent } = await claudeIn();
  const timer =
    "from ctypes import *; import time; CDLL(None).timer_create(1, (c_int * 16)(0, 0, 18, 0), byref(c_void_p())); open('up', 'w'); time.sleep(60)";
  await agent.run(`/usr/bin/python3 -c "${timer}" >/dev/null 2>&1 & until test -e up; do sleep 0.05; done`);
  expect(await agent.tool("Write", { file_path: join(root, "a"), content: "" })).toBe("quiet");
  expect(await agent.run("pgrep python")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("would not stand still"),
  });
});
