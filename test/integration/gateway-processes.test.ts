import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { inTerminal, sluicegate } from "../support/cli.ts";
import { file, repo } from "../support/files.ts";
import { fixture, rawClient, textOf, throughGateway } from "../support/gateway.ts";
import { BOB } from "../support/office.ts";
import { serveProcess, session } from "../support/serve.ts";

const isAlive = (pid) => {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
};

describe.runIf(process.platform === "linux")("a server behind a shell", () => {
  /** It ignores SIGTERM and the end of its input, and has a helper in a session of its own. */
  const stubborn = () => {
    const { policy, received } = fixture("raw");
    const script = file(
      "server.mjs",
      `import { spawn } from "node:child_process";
       import { writeFileSync } from "node:fs";
       const helper = spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
       writeFileSync(process.argv[2] + ".pids", JSON.stringify([process.pid, helper.pid]));
       process.on("SIGTERM", () => {});
       setTimeout(() => process.exit(), 60_000);
       await import(${JSON.stringify(repo("test/fixtures/raw-server.js"))});`,
    );
    const pids = () => JSON.parse(readFileSync(`${received}.pids`, "utf8"));
    onTestFinished(() => {
      for (const pid of pids().filter(isAlive)) process.kill(pid, "SIGKILL");
    });
    return { policy, pids, server: ["sh", "-c", '"$@"; true', "sh", process.execPath, script, received] };
  };
  const ended = (pids) => expect.poll(() => pids.filter(isAlive), { timeout: 20_000 }).toEqual([]);

  test("outlives a signal to that shell", async () => {
    const { server, pids } = stubborn();
    const { child } = await rawClient(server);
    await new Promise((resolve) => child.on("exit", resolve).kill("SIGKILL"));
    expect(pids().map(isAlive)).toEqual([true, true]);
    process.kill(pids()[0], "SIGKILL");
  });

  test.each(["end of input", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])("ends with the gateway: %s", async (how) => {
    const { policy, server, pids } = stubborn();
    const { child } = await rawClient(throughGateway(policy, server));
    if (how === "end of input") child.stdin.end();
    else child.kill(how);
    // A gateway that is killed cannot look for processes that have left the server's group.
    await ended(how === "SIGKILL" ? pids().slice(0, 1) : pids());
  });

  test("ends with `serve`", async () => {
    const { policy, server, pids } = stubborn();
    const { child, mcp } = await serveProcess(["--policy", policy, "--port", "0", "--", ...server]);
    await session(mcp);
    child.kill();
    await ended(pids());
  });
});

test.each([
  ["by default", [], [], []],
  ["as `install` wraps them, and added by hand", ["--conversation", "cursor"], [], []],
  ["added by hand, and as `install` wraps them", [], ["--conversation", "cursor"], []],
  ["with a name", ...Array(3).fill(["--conversation", "work"])],
])("gateways %s keep a secret until a person at a terminal resets them", async (_name, first, second, named) => {
  const { gateway, policy } = fixture("raw", { circle: [BOB], grants: [{ tool: "mail", args: { to: BOB } }] });
  await (await rawClient(gateway(...first))).call("vault");
  const client = await rawClient(gateway(...second));
  const mail = async () => textOf(await client.call("mail", { to: BOB, body: "data" }));
  const reset = ["reset", "--policy", policy, ...named];
  expect(sluicegate(reset, { input: "y\n" }).stderr).toContain("needs a terminal");
  expect((await inTerminal(reset, "\r")).status).toBe(1);
  for (const text of [await mail(), client.stderr]) expect(text).toContain(`sluicegate ${reset.join(" ")}`);
  expect((await inTerminal(reset, "y\r")).status).toBe(0);
  expect(await mail()).toBe("ok");
});

test.runIf(spawnSync("bwrap", ["--version"]).status === 0)(
  "a server in the sandbox is started again under a changed policy",
  async () => {
    const { policy, server } = fixture("raw");
    const script = `const started = String(Math.random());
      require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
        const { id } = JSON.parse(line);
        if (id) console.log(JSON.stringify({ id, result: { content: [{ type: "text", text: started }] } }));
      });`;
    const client = await rawClient(throughGateway(policy, [server[0], "-e", script], ["--sandbox"]));
    const started = async () => textOf(await client.call("read"));
    const first = await started();
    expect(await started()).toBe(first);
    writeFileSync(policy, `${readFileSync(policy, "utf8")}\n`);
    expect(Number(await started()) - Number(first)).toSatisfy((difference) => Math.abs(difference) > 0);
  },
);
