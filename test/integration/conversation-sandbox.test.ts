import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
import { createGuard } from "../../src/index.ts";
import { installed, KEY, session } from "../sandbox/session.ts";
import { listener, put, sandboxTest } from "../sandbox/support.ts";
import { folder, repo } from "../support/files.ts";

const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 50 });
const claudeIn = async (options) => {
  const place = await installed("claude-code", options);
  return { ...place, agent: await session("claude-code", place) };
};
const replace = (path, text) => renameSync(put(`${path}.draft`, text), path);
const SERVER = `node -e 'require("http").createServer((_, r) => r.end("inside")).listen(0, "127.0.0.1", function () { require("fs").writeFileSync("port", String(this.address().port)) })' >/dev/null & until test -s port; do sleep 0.05; done`;
/** Whether a search, which is quiet as long as the conversation holds no secret, now asks. */
const holdsSecret = async (agent) => (await agent.tool("WebSearch", { query: "cart" })) === "ask";
const approve = async ({ policy, env }, id) => {
  const guard = await createGuard({ policy, home: env.SLUICEGATE_HOME });
  await guard.answer(id, true).finally(() => guard.close());
};
const keeperOf = (id) =>
  Number(
    readdirSync("/proc").find(
      (pid) =>
        /^\d+$/.test(pid) &&
        existsSync(`/proc/${pid}/cmdline`) &&
        readFileSync(`/proc/${pid}/cmdline`, "utf8").endsWith(`:${id}\0`),
    ),
  );

sandboxTest("a server answers the next command and the user's browser, until the conversation ends", async () => {
  const { root, agent } = await claudeIn();
  await agent.run(SERVER);
  const address = `http://127.0.0.1:${readFileSync(join(root, "port"), "utf8")}`;
  await setTimeout(2000);
  expect((await agent.run(`curl -s ${address}`)).stdout).toBe("inside");
  expect(await (await fetch(address)).text()).toBe("inside");
  await agent.end();
  await until(() =>
    fetch(address).then(
      () => false,
      () => true,
    ),
  );
  expect(readdirSync(root).sort()).toEqual([".claude", ".env", ".git", ".gitignore", "port", "sluicegate.yaml"]);
  expect(readdirSync(join(root, ".git"))).not.toContain("commondir");
});

sandboxTest("`cd`, temporary files and the home folder last from one command to the next, across a pause", async () => {
  const { root, home, agent } = await claudeIn();
  const first = await agent.run("mkdir sub && cd sub && echo 1 > /tmp/a && echo 2 > ~/notes");
  expect([first.stderr, first.told]).toEqual([
    expect.stringContaining("~/notes was written to the sandbox's own"),
    expect.stringContaining("~/notes"),
  ]);
  await setTimeout(2000);
  expect((await agent.run("pwd; cat /tmp/a ~/notes")).stdout).toBe(`${root}/sub\n1\n2\n`);
  expect(existsSync(join(home, "notes"))).toBe(false);
});

sandboxTest("large input and output pass whole, and a command that leaves a job behind still returns", async () => {
  const { agent } = await claudeIn();
  const input = "0123456789abcdef".repeat(500_000);
  const { stdout } = await agent.run("(sleep 30; echo late) & cat", { input });
  expect(stdout === input).toBe(true);
});

for (const client of ["claude-code", "codex"])
  sandboxTest(`${client}: Ctrl-C reaches a command, and killing its stand-in ends it`, async () => {
    const agent = await session(client, await installed(client));
    const { command } = await agent.check(
      "trap 'echo caught' INT; echo $$ > pid; echo up; while :; do sleep 0.05; done",
    );
    const running = agent.launch(command);
    await until(() => running.output.stdout.includes("up"));
    running.child.kill("SIGINT");
    await until(() => running.output.stdout.includes("caught"));
    expect((await agent.run("kill -0 $(cat pid)")).status).toBe(0);
    running.child.kill("SIGKILL");
    await running;
    expect((await agent.run("pgrep -f 'echo [c]aught'")).status).toBe(1);
  });

sandboxTest("Unix sockets work inside, and none outside is reached, even in the workspace", async () => {
  const { root, agent, bare } = await claudeIn({
    prepare: ({ root: at }) => put(join(at, "a.ts"), "const n: number = 7; console.log(n);"),
  });
  const outside = await listener(undefined, join(root, "s"));
  const pool =
    "import multiprocessing as m; print(m.get_context('forkserver').Pool(1).map(abs, [-2]), m.Manager().list([3]))";
  const reach = "curl -fsS --noproxy '*' --unix-socket s http://localhost/";
  const { stdout, status } = await agent.run(
    `/usr/bin/python3 -c "${pool}"; node ${repo("node_modules/tsx/dist/cli.mjs")} a.ts; ${reach}`,
  );
  expect([stdout, status, outside.seen]).toEqual(["[2] [3]\n7\n", 7, []]);
  expect((await bare(["sh", "-c", reach])).stdout).toBe("ok");
});

sandboxTest("what the user changes between commands is protected, and left as it is", async () => {
  const { root, agent, sh } = await claudeIn();
  await agent.run("true");
  await setTimeout(2000);
  replace(join(root, ".env"), `OTHER_KEY=${KEY}\n`);
  put(join(root, "api/.env"), `API_KEY=${KEY}\n`);
  put(join(root, ".vscode/tasks.json"), "{}");
  sh("git config alias.st status");
  const { stdout } = await agent.run(
    "cat .env api/.env; echo x >> .vscode/tasks.json; echo x >> .git/config; git config alias.st",
  );
  expect(stdout).toBe("OTHER_KEY=hidden-by-sluicegate\nAPI_KEY=hidden-by-sluicegate\nstatus\n");
  expect([readFileSync(join(root, ".vscode/tasks.json"), "utf8"), await holdsSecret(agent)]).toEqual(["{}", false]);
});

sandboxTest("a job that waits for a secret file to be replaced gets it past no exit", async () => {
  const { root, agent } = await claudeIn();
  await agent.run(`(until grep -q fake0 .env; do :; done; cp .env copy) >/dev/null 2>&1 &`);
  expect(await holdsSecret(agent)).toBe(false);
  replace(join(root, ".env"), `OTHER_KEY=${KEY}\n`);
  const { stdout, stderr } = await agent.run("cat .env");
  expect([stdout, stderr]).toEqual([
    "OTHER_KEY=hidden-by-sluicegate\n",
    expect.stringContaining(".env was replaced from outside"),
  ]);
  expect(await holdsSecret(agent)).toBe(true);
});

sandboxTest(
  "a job that waits for the policy to be replaced does not get to change it, and the edit is kept",
  async () => {
    const { root, policy, agent } = await claudeIn();
    const before = readFileSync(policy, "utf8");
    await agent.run(`(until echo "deny: [planted]" >> sluicegate.yaml; do :; done) >/dev/null 2>&1 &`);
    replace(policy, `${before}# the user's edit\n`);
    await until(() => readdirSync(root).some((name) => name.startsWith("quarantined-")) && existsSync(policy));
    expect((await agent.run("true")).stderr).toContain("Check it, and rename it back");
    expect(readFileSync(policy, "utf8")).toBe(before);
    const kept = readdirSync(root).find((name) => name.startsWith("quarantined-"));
    expect(readFileSync(join(root, kept), "utf8")).toContain("the user's edit");
  },
);

sandboxTest("a key that a test makes is its own, and one that the user adds beside a running job is not", async () => {
  const { root, agent } = await claudeIn();
  await agent.run(`echo "TOKEN=made7up8value9x" > .env.test; sleep 60 &`);
  expect([(await agent.run("wc -c < .env.test; pgrep -c sleep")).stdout, await holdsSecret(agent)]).toEqual([
    "22\n1\n",
    false,
  ]);
  put(join(root, ".env.production"), `API_KEY=${KEY}\n`);
  expect((await agent.run("cat .env.production")).stdout).toBe("API_KEY=hidden-by-sluicegate\n");
  expect(await holdsSecret(agent)).toBe(true);
});

sandboxTest("a tracked secret file stays as it was committed, and `sandbox.read` opens one for tests", async () => {
  const prepare = ({ root, sh }) => {
    put(join(root, "prod.tfvars"), 'password = "placeholder"\n');
    sh("git add -A && git commit -qm Add");
    put(join(root, "prod.tfvars"), `password = "${KEY}"\n`);
  };
  const { agent, policy, sh } = await claudeIn({ prepare });
  const { status, stdout } = await agent.run(
    "echo a > a && git add -A && git commit -qam Next && git diff && cat prod.tfvars",
  );
  expect([status, stdout, sh("git show HEAD")]).toEqual([
    0,
    'password = "placeholder"\n',
    expect.not.stringContaining(KEY),
  ]);
  expect(sh("git diff")).toContain(KEY);
  appendFileSync(policy, "sandbox: { read: [.env] }\n");
  expect((await agent.run(`grep -c ${KEY.slice(0, 8)} .env`)).stdout).toBe("1\n");
});

sandboxTest("a killed keeper leaves nothing planted, and the next command gets a new one", async () => {
  const { root, home, agent, sh } = await claudeIn();
  const plant = `git init -q sub && git -C sub config core.fsmonitor 'touch ${home}/ran; false'`;
  const running = agent.launch(`echo up; read go; ${plant}; touch planted; sleep 30`, null);
  await until(() => running.output.stdout.includes("up"));
  const keeper = keeperOf(agent.id);
  running.child.stdin.write("\n");
  await until(() => existsSync(join(root, "sub")));
  process.kill(keeper, "SIGSTOP");
  await until(() => existsSync(join(root, "planted")));
  process.kill(keeper, "SIGKILL");
  expect((await running).status).toBe(125);
  await until(() => !existsSync(join(root, ".mcp.json")));
  sh("git -C sub status || true");
  expect(existsSync(join(home, "ran"))).toBe(false);
  expect(await agent.run("echo on")).toMatchObject({ verdict: "quiet", stdout: "on\n" });
  sh(`rm -rf sub; ${plant}; git -C sub status`);
  expect(existsSync(join(home, "ran"))).toBe(true);
});

sandboxTest("commands and the client's file tools share the temporary files that the conversation makes", async () => {
  const { agent } = await claudeIn();
  const [ours, theirs] = [`/tmp/shared-${agent.id}`, put(join(folder(), "note"), "theirs")];
  onTestFinished(() => rmSync(ours, { recursive: true, force: true }));
  expect(await agent.tool("Write", { file_path: `${ours}/a`, content: "a" }, () => put(`${ours}/a`, "a"))).toBe(
    "quiet",
  );
  expect(
    (await agent.run(`cat ${ours}/a; echo b > ${ours}/b; echo c > /tmp/c; ln -s ${theirs} ${ours}/link`)).stdout,
  ).toBe("a");
  for (const name of ["b", "link"]) await agent.tool("Read", { file_path: `${ours}/${name}` });
  expect([readdirSync(ours), readFileSync(`${ours}/b`, "utf8")]).toEqual([["a", "b"], "b\n"]);
  for (const path of [theirs, `${theirs}-beside`, `/tmp/sluicegate-${process.getuid()}/new`])
    expect(await agent.tool("Write", { file_path: path, content: "" })).not.toBe("quiet");
});

sandboxTest("a linked worktree commits, and a new worktree can be made and removed", async () => {
  const main = await installed();
  const root = join(main.home, "tree");
  main.sh(`git worktree add -q ${root}`);
  const place = { ...main, root, policy: join(root, "sluicegate.yaml") };
  for (const words of ["init", "install claude-code"])
    main.sh(`cd ${root}; node ${repo("dist/cli/start.cjs")} ${words} --yes`);
  const agent = await session("claude-code", place);
  const work = "echo a > a && git add -A && git commit -qm A && git worktree add -q inner";
  expect(await agent.run(work)).toMatchObject({ status: 0, stderr: "" });
  await setTimeout(2000);
  expect(await agent.run("git worktree remove inner")).toMatchObject({ status: 0, stderr: "" });
  expect(main.sh("git log --format=%s tree")).toBe("A\nStart\n");
  const changes = [
    `${main.root}/.git/config`,
    `${main.root}/.git/hooks/pre-commit`,
    ".git",
    `${main.root}/.git/worktrees/tree/commondir`,
  ];
  for (const path of changes) expect((await agent.run(`echo x >> ${path}`)).status, path).toBe(1);
  expect((await agent.run(`cat "$(git rev-parse --git-common-dir)/../.env"`)).stdout).toBe("");
});

sandboxTest("Claude Code's own worktrees are writable, and their settings are not", async () => {
  const prepare = ({ root, sh }) => {
    put(join(root, ".claude/settings.json"), {});
    sh(
      "git add -A && git commit -qm Settings && git worktree add -q .claude/worktrees/one && cp .env .claude/worktrees/one",
    );
  };
  const { agent } = await claudeIn({ prepare });
  const { stdout } = await agent.run(
    "cd .claude/worktrees/one; touch a && git add a && git commit -qm A && echo done; echo x >> .claude/settings.json || echo held; cat .env",
  );
  expect(stdout).toBe("done\nheld\nPORT=3000\nPAYMENT_KEY=hidden-by-sluicegate\n");
});

sandboxTest("a new host is asked about in the client's own prompt, once, and a no lets nothing out", async () => {
  const site = await listener();
  // Only loopback's first address is the sandbox's own.
  const other = await listener(undefined, undefined, "127.0.0.2");
  const { agent } = await claudeIn();
  const fetching = (path) => `curl -fsS -m 3 http://127.0.0.2:${other.port}/${path}`;
  const refused = await agent.run(fetching("no"));
  expect([refused.verdict, refused.reason]).toEqual(["ask", expect.stringContaining("127.0.0.2")]);
  const ticket = (await agent.check(fetching("no"))).command;
  expect((await agent.check(ticket)).verdict).toBe("deny");
  expect((await agent.launch(`true; ${ticket}`)).status).not.toBe(0);
  expect(await agent.run(fetching("yes"), { approve: true })).toMatchObject({ status: 0, stdout: "ok" });
  expect(await agent.run(fetching("again"))).toMatchObject({ verdict: "quiet", stdout: "ok" });
  expect(other.seen.map(({ url }) => url)).toEqual(["/yes", "/again"]);
  expect((await agent.run(`curl -sS ${site.origin}`)).stderr).toContain(`port ${site.port} runs outside the sandbox`);
});

sandboxTest("a request from a script is held until a person answers elsewhere", async () => {
  const other = await listener(undefined, undefined, "127.0.0.2");
  const place = await installed("codex");
  const agent = await session("codex", place);
  const running = agent.launch(
    (await agent.check(`node -e 'fetch("http://127.0.0.2:${other.port}").then((r) => r.text()).then(console.log)'`))
      .command,
  );
  const id = await until(() => /approve (\w{10})/.exec(running.output.stderr)?.[1]);
  expect(other.seen).toEqual([]);
  await approve(place, id);
  expect((await running).stdout).toBe("ok\n");
});

sandboxTest("one command runs outside after a yes, and only that one", async () => {
  const { agent } = await claudeIn();
  const command = "OUTSIDE_SANDBOX=1 sh -c 'cat .e* | wc -c'";
  expect((await agent.run(command)).verdict).toBe("ask");
  expect((await agent.launch(command)).stdout).toBe("43\n");
  expect(await agent.run(command, { approve: true })).toMatchObject({ verdict: "ask", stdout: "51\n" });
  expect((await agent.launch(command)).stdout).toBe("43\n");
});

sandboxTest("with no sandbox, the user is told, commands ask, and `doctor` says why", async () => {
  const bin = folder();
  writeFileSync(join(bin, "bwrap"), "#!/bin/sh\necho 'bwrap: no permission to make a namespace' >&2; exit 1", {
    mode: 0o755,
  });
  const { agent, cli } = await claudeIn({ env: { PATH: `${bin}:${process.env.PATH}` } });
  expect(agent.started.systemMessage).toContain("no permission to make a namespace");
  expect((await agent.run("./build $TARGET")).verdict).toBe("ask");
  expect(await agent.run("cat .gitignore")).toMatchObject({ verdict: "quiet", stdout: ".env\n" });
  expect((await cli(["doctor"])).stdout).toMatch(/sandbox is not in force[\s\S]*no permission to make a namespace/);
});

sandboxTest("a sandbox that does not hold fails its own test", async () => {
  const bin = folder();
  const leaky =
    '#!/bin/bash\nargs=(); for each; do [ "$each" = --unshare-net ] || args+=("$each"); done; exec /usr/bin/bwrap "${args[@]}"';
  writeFileSync(join(bin, "bwrap"), leaky, { mode: 0o755 });
  const { agent } = await claudeIn({ env: { PATH: `${bin}:${process.env.PATH}` } });
  expect(agent.started.systemMessage).toContain("a command could reach a port outside");
  expect((await agent.check("./build $TARGET")).verdict).toBe("ask");
});

sandboxTest("a command is quiet only where the route is really in force", async () => {
  const unknown = "./build $TARGET";
  const place = await installed("claude-code");
  for (const variables of [
    { CLAUDE_CODE_SHELL_PREFIX: "" },
    { SLUICEGATE_POLICY: "/other/sluicegate.yaml" },
    { CLAUDE_CODE_SESSION_ID: "other" },
  ])
    expect((await (await session("claude-code", place, variables)).check(unknown)).verdict).toBe("ask");

  const shared = await installed("codex");
  const first = await session("codex", shared);
  expect((await first.check(unknown)).verdict).toBe("quiet");
  const lost = await first.hook("PostToolUse", {
    tool_name: "Bash",
    tool_input: { command: unknown },
    tool_response: "",
  });
  expect([lost, (await first.check(unknown)).verdict]).toEqual([{}, "deny"]);

  put(join(shared.home, ".codex/hooks.json"), {
    hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "rewrite" }] }] },
  });
  const second = await session("codex", shared);
  expect((await second.check(unknown)).verdict).toBe("deny");
  expect((await shared.cli(["doctor"])).stdout).toContain("another hook could rewrite");
  appendFileSync(shared.policy, "sandbox: { otherHooksKeepCommands: true }\n");
  expect((await second.check(unknown)).verdict).toBe("quiet");

  const cursor = await session("cursor", await installed("cursor"));
  expect((await cursor.hook("beforeShellExecution", { command: unknown })).permission).toBe("ask");
});

sandboxTest("once the sandbox has been proved, a broken policy or a missing keeper runs nothing", async () => {
  const { root, policy, agent } = await claudeIn();
  await agent.run("true");
  appendFileSync(policy, "sandbox: { write: [missing] }\n");
  expect((await agent.check("touch ran")).verdict).toBe("deny");
  expect(await agent.launch("touch ran")).toMatchObject({
    status: 125,
    stderr: expect.stringContaining("does not exist"),
  });

  const codex = await session("codex", await installed("codex"));
  const { command } = await codex.check(`touch ${root}/ran`);
  process.kill(keeperOf(codex.id), "SIGKILL");
  expect((await codex.launch(command)).status).toBe(125);
  expect((await codex.launch(command.replace("/enter", "/gone"))).status).toBe(125);
  expect(existsSync(join(root, "ran"))).toBe(false);
});

sandboxTest("gemini: a command cannot close the brackets that the client puts around it", async () => {
  const place = await installed("gemini");
  const agent = await session("gemini", place);
  const { command: start } = await agent.check("true");
  const rest = "\n); cat .env; (true";
  expect((await agent.check(`true${rest}`)).verdict).toBe("deny");
  expect((await agent.launch(start + rest)).stdout).toContain(KEY);
});

sandboxTest("one question opens a neighbouring project for the conversation, without its secrets", async () => {
  const prepare = ({ home, sh }) => {
    put(join(home, "lib/.env"), `API_KEY=${KEY}\n`);
    put(join(home, "lib/a.txt"), "a\n");
    put(join(home, ".config/tool/login"), KEY);
    sh("git init -q ../lib");
  };
  const { home, agent, ...place } = await claudeIn({ prepare });
  const [read, edit] = ["cat ../lib/a.txt", ["Write", { file_path: join(home, "lib/b.txt"), content: "" }]];
  expect((await agent.run(read)).verdict).toBe("ask");
  expect((await agent.launch(read)).stdout).toBe("");
  expect((await agent.run(read, { approve: true })).stdout).toBe("a\n");
  expect(await agent.run("cat ~/lib/.env; touch ../lib/c.txt")).toMatchObject({
    verdict: "quiet",
    status: 1,
    stdout: "API_KEY=hidden-by-sluicegate\n",
  });
  expect(await agent.tool(...edit)).toBe("ask");
  expect(await agent.run("cd ../lib && touch c.txt && ! echo x >> .git/config", { approve: true })).toMatchObject({
    verdict: "ask",
    status: 0,
  });
  expect([await agent.tool(...edit), existsSync(join(home, "lib/c.txt"))]).toEqual(["quiet", true]);
  expect(await agent.run("cat ~/.config/tool/login; ls ~/.config/tool")).toMatchObject({
    verdict: "quiet",
    stdout: "",
  });
  expect((await (await session("claude-code", { ...place, home })).run(read)).verdict).toBe("ask");

  const other = await installed("codex", { prepare });
  const codex = await session("codex", other);
  await approve(other, /approve (\w{10})/.exec((await codex.run(read)).reason)[1]);
  expect((await codex.run(read)).stdout).toBe("a\n");
});

sandboxTest("a neighbouring project that is opened is protected as the workspace is", async () => {
  const { home, sh, agent } = await claudeIn();
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "sh scripts/format.sh" }] }] };
  put(join(home, "lib/.claude/settings.json"), JSON.stringify({ hooks }));
  const scripts = ["scripts/hooks/pre-commit", "scripts/format.sh", "notes.md"];
  for (const name of scripts) put(join(home, "lib", name), "as it was\n");
  sh(`cd ../lib && git init -q && git config core.hooksPath scripts/hooks && git add -A && git commit -qm Start
    git remote add origin https://sam:${KEY}@code.test/lib.git && git worktree add -q ../tree`);
  const script = `cd ../lib; for each in ${scripts.join(" ")}; do echo changed > $each; done; cat .git/config`;
  const { verdict, stdout } = await agent.run(script, { approve: true });
  expect([verdict, stdout.includes("code.test"), stdout.includes(KEY)]).toEqual(["ask", true, false]);
  const texts = scripts.map((name) => readFileSync(join(home, "lib", name), "utf8"));
  expect(texts).toEqual(["as it was\n", "as it was\n", "changed\n"]);
  const inTree = await agent.run("cd ../tree && git commit -q --allow-empty -m More", { approve: true });
  expect(inTree).toMatchObject({ verdict: "ask", status: 0 });
});

sandboxTest("a new secret in a folder that is only readable stops the jobs that could read it", async () => {
  const { home, policy, agent } = await claudeIn();
  put(join(home, "data/list.csv"), "");
  appendFileSync(policy, "sandbox: { read: [~/data] }\n");
  await agent.run("sleep 60 >/dev/null 2>&1 &");
  expect(await holdsSecret(agent)).toBe(false);
  put(join(home, "data/.env"), `OTHER_KEY=other${KEY}\n`);
  expect((await agent.run("cat ~/data/.env")).stdout).toContain("hidden-by-sluicegate");
  expect(await holdsSecret(agent)).toBe(true);
});

sandboxTest("a key that one conversation's command has made is no secret to the next", async () => {
  const place = await claudeIn();
  const other = await session("claude-code", place);
  await other.run("sleep 60 >/dev/null 2>&1 &");
  await place.agent.run("openssl genrsa -out test.key 2048; sleep 1");
  await place.agent.end();
  expect(await other.run("pgrep sleep && grep -c PRIVATE test.key")).toMatchObject({ status: 0 });
  expect(await holdsSecret(other)).toBe(false);
});

sandboxTest("git can stash and switch while the policy is not yet committed", async () => {
  const { agent } = await claudeIn();
  const script = `set -e; touch a; git stash -qu; git stash pop -q
    git switch -qc work; git add -A; git commit -qm Work; git switch -q main; git merge -q work`;
  expect(await agent.run(script)).toMatchObject({ status: 0 });
});

sandboxTest(
  "jobs stand still for another conversation's edit, and go on at the prompt after a refused one",
  async () => {
    const place = await claudeIn();
    const [ticks, other] = [join(place.root, "ticks"), await session("claude-code", place)];
    const moves = async () => {
      const before = readFileSync(ticks, "utf8");
      await setTimeout(200);
      return readFileSync(ticks, "utf8") !== before;
    };
    const edit = {
      tool_name: "Write",
      tool_input: { file_path: join(place.root, "a"), content: "" },
      tool_use_id: "a",
    };
    await place.agent.run("touch ticks; while sleep 0.02; do echo >> ticks; done >/dev/null 2>&1 &");
    expect(await place.agent.tool("Write", { file_path: place.policy, content: "" })).toBe("deny");
    expect(await moves()).toBe(true);
    for (const agent of [place.agent, other]) {
      await agent.hook("PreToolUse", edit);
      expect(await moves()).toBe(false);
      await agent.hook("UserPromptSubmit", { prompt: "No, leave it" });
      expect(await moves()).toBe(true);
    }
  },
);

sandboxTest("a cache that was deleted between two commands is mounted afresh", async () => {
  const { home, agent } = await claudeIn();
  await agent.run("true");
  await setTimeout(2000);
  rmSync(join(home, ".cache/sluicegate"), { recursive: true });
  expect(await agent.run('mkdir -p "$npm_config_cache/new"')).toMatchObject({ status: 0 });
});
