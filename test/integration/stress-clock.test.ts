import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY_MS } from "../../src/base/durations.ts";
import { writeAtomically } from "../../src/base/files.ts";
import { sluicegate } from "../support/cli.ts";
import { project as codingProject } from "../support/coding.ts";
import { file, repo } from "../support/files.ts";
import { textOf } from "../support/gateway.ts";
import { BOB } from "../support/office.ts";
import { call, happened, project, remote, serveProcess } from "../support/serve.ts";
import { expectRecorded, guardOf, hookOf, LEAK, PAGE, ran, setUp, UPLOAD } from "./stress/support.ts";

const JUMPS = [400 * DAY_MS, -400 * DAY_MS, 0];

/** The clock of the processes that are given `env`. */
const clock = () => {
  const shift = file("shift", "0");
  const preload = JSON.stringify(repo("test/integration/stress/shifted-clock.cjs"));
  return {
    env: { CLOCK_SHIFT: shift, NODE_OPTIONS: `--require ${preload}` },
    jump: (ms) => writeAtomically(shift, String(ms)),
  };
};

test("labels, spent grants and used approvals outlast jumps both ways, and the sweeps that these set off", async () => {
  const { env, jump } = clock();
  const { start, reached, policy } = setUp([{ tool: "save", uses: 1 }]);
  const [tainted, secret] = [await start("tainted", { env }), await start("secret", { env })];
  await tainted.call("read");
  await secret.call("vault");
  expect(ran(await tainted.call("save"))).toBe(true);
  const approved = { to: BOB, body: "once" };
  const [, id] = /approve ([\da-f]{10})/.exec(textOf(await tainted.call("mail", approved)));
  const guard = await guardOf(policy);
  await guard.answer(id, true);
  expect(ran(await tainted.call("mail", approved))).toBe(true);

  for (const ms of JUMPS) {
    jump(ms);
    const reader = await start(`reader ${ms}`, { env });
    expect(ran(await reader.call("trusted"))).toBe(true);
    for (const client of [tainted, secret, reader, await start("tainted", { env })])
      expect(textOf(await client.call("mail", LEAK))).toMatch(/did NOT happen/);
    expect([await tainted.call("save"), await tainted.call("mail", approved)].map(ran)).toEqual([false, false]);
  }
  expect(reached().filter(({ name }) => name === "mail" || name === "save")).toHaveLength(2);
  await expectRecorded(guard, reached());
  expect(JSON.parse(sluicegate(["log", "--verify", "--json"]).stdout).verification).toMatchObject({
    ok: true,
    expired: 0,
  });
});

test("a grant that has been seen to lapse stays lapsed", async () => {
  const { env, jump } = clock();
  const { start } = setUp([{ tool: "save", expires: new Date(Date.now() + DAY_MS).toISOString() }]);
  const client = await start("tainted", { env });
  await client.call("read");
  jump(2 * DAY_MS);
  expect(ran(await client.call("save"))).toBe(false);
  jump(0);
  expect(ran(await client.call("save"))).toBe(false);
});

const serving = async (limits = {}) => {
  const { env, jump } = clock();
  const server = await remote();
  const config = project({ auth: { tokens: true }, servers: { notes: { url: server.url } }, limits });
  const policy = join(config, "../sluicegate.yaml");
  const { tokens } = await guardOf(policy);
  const { mcp } = await serveProcess(["--policy", policy], env);
  const issue = (grant) => tokens.issue({ subject: "sam", grants: [{ tool: "read", ...grant }], expires: "1h" });
  return { jump, tokens, issue, read: (token) => call(mcp, token, "read") };
};

test("`serve` revives no spent, revoked or expired token, and takes a new one", async () => {
  const { jump, tokens, issue, read } = await serving();
  const [spent, revoked, live] = [await issue({ uses: 1 }), await issue(), await issue()];
  for (const token of [spent, revoked, live]) expect(happened(await read(token))).toBe(true);
  await tokens.revoke(revoked);
  for (const ms of JUMPS) {
    jump(ms);
    expect([await read(spent), await read(revoked), await read(live)].map(happened)).toEqual([false, false, false]);
  }
  expect(happened(await read(await issue()))).toBe(true);
});

test("a jump back does not lock out a caller who was at their rate limit", async () => {
  const { jump, issue, read } = await serving({ requestsPerMinute: 1 });
  const token = await issue();
  await read(token);
  jump(-DAY_MS);
  expect((await read(token)).status).toBe(429);
  jump(-DAY_MS + 60_000);
  expect(happened(await read(token))).toBe(true);
});

test.each(JUMPS.slice(0, 2))("a hook labels a result that comes after a jump of %i ms", async (ms) => {
  const { env, jump } = clock();
  const hook = hookOf(codingProject(), "session", { env });
  await hook.start();
  await hook.before(...PAGE);
  jump(ms);
  await hook.after(...PAGE);
  expect((await hook.before(...UPLOAD)).verdict).toBe("ask");
});
