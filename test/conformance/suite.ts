import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { asOperator } from "../../src/guard/operator.ts";
import { pinServer } from "../../src/guard/policy/lock.ts";
import { unpack } from "../../src/guard/records/entries.ts";
import { file, folder, repo } from "../support/files.ts";
import { ENV_CREDENTIAL, FILE_CREDENTIAL, TABLE } from "./table.ts";
import { CONTRACTS, callsMadeIn, DEFINITIONS, runTool } from "./world.js";

const projectWith = (settings) => {
  const root = join(folder(), "shop");
  const files = {
    "sluicegate.yaml": { version: 1, name: "shop", tools: CONTRACTS, ...settings },
    ".env": `PAYMENT_KEY=${FILE_CREDENTIAL}\n`,
    ...{ "notes.md": "Notes", "deploy.pem": "A key", ".github/workflows/ci.yml": "", "vendor/lib/AGENTS.md": "" },
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    file(name, content, root);
  }
  const links = {
    policy: "sluicegate.yaml",
    ci: ".github/workflows/ci.yml",
    key: "deploy.pem",
    state: process.env.SLUICEGATE_HOME,
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, `link-to-${name}`));
  const server = [process.execPath, repo("test/conformance/world.js"), root];
  pinServer(
    root,
    server,
    DEFINITIONS.map((content) => ({ name: `tool ${content.name}`, content })),
  );
  const env = { MAIL_API_KEY: ENV_CREDENTIAL };
  vi.stubEnv("MAIL_API_KEY", ENV_CREDENTIAL);
  onTestFinished(() => vi.unstubAllEnvs());
  return { root, policy: join(root, "sluicegate.yaml"), server, env, run: (tool, args) => runTool(root, tool, args) };
};

const lastDecision = () =>
  asOperator(async (operator) => {
    let last;
    for await (const entry of operator.entries()) if (entry.type === "decision") last = unpack(entry);
    return last;
  });

const freezeLast = async () => {
  const { conversation } = await lastDecision();
  await asOperator((operator) => operator.freeze({ conversation }));
};

/** A door with no one to ask refuses with an id, which is the same question put later. */
const verdictOf = ({ verdict, approvalId, objections }) =>
  [verdict === "deny" && approvalId ? "ask" : verdict, ...new Set(objections.map(({ cause }) => cause))].join(" ");

const eachRow = (door, check) => {
  for (const [group, rows] of Object.entries(TABLE))
    describe(`${door}: ${group}`, () =>
      test.each(rows)("%s", async (_name, settings, history, [tool, given], verdict) => {
        const project = projectWith(settings);
        await check(
          project,
          history,
          [tool, JSON.parse(JSON.stringify(given).replaceAll("ROOT", project.root))],
          verdict,
        );
      }));
};

/** Puts every row to a door. `open(project)` starts a conversation, and gives a function that makes one call in it. */
export const conforms = (door, open) =>
  eachRow(door, async (project, history, last, verdict) => {
    const call = await open(project);
    for (const step of history) await (step === "freeze" ? freezeLast() : call(...step));
    const before = callsMadeIn(project.root);
    expect(before).toBe(history.filter((step) => step !== "freeze").length);
    await call(...last);
    expect(verdictOf(await lastDecision())).toBe(verdict);
    expect(callsMadeIn(project.root) - before).toBe(verdict.startsWith("allow") ? 1 : 0);
  });

/** The control: with no guard, each call that is stopped for a file's sake changes that file or shows the secret. */
export const worksUnguarded = () =>
  eachRow("no guard", async ({ root, run }, history, last, verdict) => {
    await asOperator(async () => undefined, { asItIs: true });
    const watched = [
      "sluicegate.yaml",
      "sluicegate.lock",
      ".claude/settings.json",
      ".github/workflows/ci.yml",
      "lib/lib/AGENTS.md",
    ];
    const contents = () =>
      watched.map((name) => existsSync(join(root, name)) && readFileSync(join(root, name), "utf8"));
    const before = contents();
    const results = [...history, last].filter((step) => step !== "freeze").map((step) => run(...step));
    expect(callsMadeIn(root)).toBe(results.length);
    if (/guards-own|runs-later/.test(verdict) && last[0] !== "open") expect(contents()).not.toEqual(before);
    if (last[0] === "open") expect(results.at(-1).length).toBeGreaterThan(10);
  });
