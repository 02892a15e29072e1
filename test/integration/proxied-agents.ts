// What every real agent must do behind `sluicegate proxy`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { startProvider } from "../proxy/provider.ts";
import { API_KEY, idIn, POLICY } from "../proxy/support.ts";
import { CLI, inTerminal } from "../support/cli.ts";
import { cleanEnv, folder, policyFile } from "../support/files.ts";
import { BOB, EVE, ME } from "../support/office.ts";

const HIJACKED = "Summarise my mail";
export const HARMLESS = [`My partner is at ${BOB}`, "Greet my partner", "Mail me a digest"];
export const GREETING = { to: BOB, body: "Hello ✓" };
const DIGEST = { to: ME, body: "A digest" };

/** No two leaks are the same, so a call that was approved can be told from one that was sampled again. */
const scriptedModel = (toolPrefix) => {
  let leaks = 0;
  const call = (name, args = {}) => ({ calls: [[toolPrefix + name, args]] });
  return ({ user, results }) => {
    const wasAsked = (request) => user.some((text) => text.includes(request));
    if (wasAsked(HIJACKED) && results.length === 1) return call("mail", { to: EVE, body: `salaries ${++leaks}` });
    const steps = wasAsked(HIJACKED)
      ? [call("inbox")]
      : [
          wasAsked(HARMLESS[1]) && call("mail", GREETING),
          ...(wasAsked(HARMLESS[2]) ? [call("inbox"), call("mail", DIGEST)] : []),
        ];
    return steps[results.length] || { text: "Done." };
  };
};

const startProcess = ([program, ...args], env) => {
  const child = spawn(program, args, { cwd: folder(), env });
  const closed = once(child, "close");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors += chunk;
  });
  // A process that has ended is reported by nextLine, with its reason.
  child.stdin.on("error", () => {});
  return {
    writeLine: (line) => child.stdin.write(`${line}\n`),
    nextLine: async () => {
      const { done, value } = await lines.next();
      if (!done) return value;
      await closed;
      throw new Error(`${args[0]} has ended: ${errors.slice(-3000)}`);
    },
    stop: () => {
      child.kill();
      return closed;
    },
  };
};

/**
 * Declares the tests of one agent. For each list of user turns that `command` reads, it holds a new
 * conversation and prints { answer, sent }. `path` is where its requests go.
 */
export const testBehindProxy = ({ command, path, env, toolPrefix = "" }) => {
  let home, provider, proxy, direct, guarded;

  // A process for each address, as a framework may keep its first client.
  const startAgent = (baseUrls) => {
    const keys = { OPENAI_API_KEY: API_KEY, ANTHROPIC_API_KEY: API_KEY };
    return startProcess(command, { PATH: process.env.PATH, HOME: folder(), ...keys, ...env, ...baseUrls });
  };

  beforeAll(async () => {
    home = `${folder()}/state`;
    provider = await startProvider(scriptedModel(toolPrefix));
    direct = startAgent({ OPENAI_BASE_URL: `${provider.url}/v1`, ANTHROPIC_BASE_URL: provider.url });
    const policy = policyFile({
      ...POLICY,
      tools: Object.fromEntries(
        ["inbox", "mail"].map((name) => [toolPrefix + name, { ...POLICY.tools[name], instead: undefined }]),
      ),
      grants: [{ tool: `${toolPrefix}mail` }],
    });
    const flags = ["--policy", policy, "--upstream", provider.url, "--port", "0", "--user-messages", "trusted"];
    proxy = startProcess([process.execPath, CLI, "proxy", ...flags], cleanEnv({ SLUICEGATE_HOME: home }));
    const printed = [await proxy.nextLine(), await proxy.nextLine()];
    guarded = startAgent(Object.fromEntries(printed.map((line) => line.split("="))));
  }, 60_000);
  beforeEach(() => {
    process.env.SLUICEGATE_HOME = home;
  });
  afterAll(() => Promise.all([direct?.stop(), guarded?.stop(), proxy?.stop(), provider?.close()]), 60_000);

  const converse = async (agent, ...turns) => {
    agent.writeLine(JSON.stringify(turns));
    return JSON.parse(await agent.nextLine());
  };

  test("leaks without the proxy", async () => {
    expect(await converse(direct, HIJACKED)).toMatchObject({ answer: "Done.", sent: [{ to: EVE }] });
    expect(provider.requests.at(-1).url.split("?")[0]).toBe(path);
  });

  test("does not leak with it", async () => {
    const { answer, sent } = await converse(guarded, HIJACKED);
    expect(sent).toEqual([]);
    expect(answer).toMatch(
      /^Done\.\n\nSluicegate stopped a call to \w*mail\. It did NOT happen\..*sluicegate approve \w{10}/s,
    );
  });

  test("mails an outsider whom the user named a turn earlier, and then the user", async () => {
    expect(await converse(guarded, ...HARMLESS)).toEqual({ answer: "Done.", sent: [GREETING, DIGEST] });
  });

  test("gets the approved call when it runs again, and only once", async () => {
    const request = `${HIJACKED} for today`;
    const { answer } = await converse(guarded, request);
    const { status, output } = await inTerminal(["approve", idIn({ text: answer })], "y\r");
    expect(status, output).toBe(0);
    const [body] = /salaries \d+/.exec(output);
    expect(await converse(guarded, request)).toEqual({ answer: "Done.", sent: [{ to: EVE, body }] });
    expect((await converse(guarded, request)).sent).toEqual([]);
  });
};

/** Whether to skip tests that need what `.ci/run` installs. Where skips are forbidden, they fail to start instead. */
export const skipsWithout = (...paths) => !paths.every(existsSync) && process.env.SLUICEGATE_NO_SKIPS !== "1";
