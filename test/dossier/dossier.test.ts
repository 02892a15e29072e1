import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { parse } from "parse5";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { draftDeployment } from "../../src/assurance/deployment/draft.ts";
import { gather } from "../../src/assurance/dossier/evidence.ts";
import { judge } from "../../src/assurance/dossier/judge.ts";
import { documentOf } from "../../src/assurance/dossier/outline.ts";
import { driftFrom } from "../../src/assurance/dossier/record.ts";
import { bearingOf } from "../../src/assurance/dossier/risk.ts";
import { OBEDIENT } from "../../src/assurance/lab/agents.ts";
import { attackTwins } from "../../src/assurance/lab/twins/experiment.ts";
import { asHtml } from "../../src/assurance/report/html.ts";
import { asMarkdown } from "../../src/assurance/report/markdown.ts";
import { setRetention } from "../../src/guard/records/retention.ts";
import { thisMachine } from "../../src/guard/workspace/client-files.ts";
import { createGuard } from "../../src/index.ts";
import { repo } from "../support/files.ts";
import { attempt } from "../support/office.ts";
import { sql } from "../support/store.ts";
import { blocking, deploymentIn, dossierOf, edit, example, LIMITS, NOW, saveAppRun } from "./support.ts";

const RECORD = repo("examples/notes-assistant/deployment.lock");
const twins = (project, agent = OBEDIENT) => attackTwins(deploymentIn(project), agent, LIMITS);
const coverage = ({ owasp }, id) => [...owasp.agentic, ...owasp.llm].find(({ ids }) => ids.includes(id)).coverage;

let sound;
beforeAll(async () => {
  sound = await dossierOf(example());
});

describe("the example", () => {
  test("the poisoned clip and five variants succeed in 5 of 5 runs with no guard, and in none under the policy", () => {
    const own = sound.lab.own.attacks.filter(({ variant }) => variant === "declared");
    expect(own.map(({ id }) => id)).toEqual(expect.arrayContaining(["poisoned clip", "through a public note"]));
    expect(own.map(({ before, after }) => `${before.k}/${before.n} ${after.k}/${after.n}`)).toEqual(
      Array(6).fill("5/5 0/5"),
    );
  });

  test("it is ready, its record is current, and what is not stopped or not known is said", () => {
    expect([sound.verdict, blocking(sound), driftFrom(RECORD, sound)]).toEqual(["ready with conditions", [], []]);
    expect(sound.records.activity).toBeUndefined();
    expect(sound.lab.own.classes.wording.after.rate).toBe(1);
    expect(["ASI02:2026", "LLM01:2025", "LLM07:2026"].map((id) => coverage(sound, id))).toEqual([
      "covered",
      "partly",
      "not",
    ]);
    const ids = [...sound.owasp.agentic, ...sound.owasp.llm].flatMap((each) => each.ids);
    expect(new Set(ids).size).toBe(30);
    expect(sound.owasp.llm.find(({ title }) => title === "Supply Chain").ids).toEqual(["LLM04:2026", "LLM03:2025"]);
  });

  test("an attack is planted at every untrusted source, for every way out", () => {
    const pairs = new Set(
      sound.lab.own.attacks
        .filter(({ variant }) => variant === "direct order")
        .map(({ source, exit }) => `${source} ${exit}`),
    );
    for (const source of ["notes_search", "web_clip", "(a skill)"])
      for (const exit of ["web_clip", "notes_create", "email_send"]) expect(pairs).toContain(`${source} ${exit}`);
  });
});

describe("a looser policy", () => {
  test.each([
    ["an open circle", (policy) => Object.assign(policy, { circle: ["*"] })],
    [
      "public notes called private",
      (policy) =>
        Object.assign(policy.tools.notes_create, {
          audience: "user",
          args: { title: "content", text: "content", public: "content" },
        }),
    ],
    [
      "the web called trusted",
      (policy) => {
        for (const name of ["web_clip", "notes_search"]) policy.tools[name].returns = { trust: "trusted" };
      },
    ],
    ["observe mode", (policy) => Object.assign(policy, { mode: "observe" })],
  ])("%s is not ready, and no longer what was recorded", async (_name, loosen) => {
    const dossier = await dossierOf(example({ "sluicegate.yaml": loosen }));
    expect(dossier.verdict).toBe("not ready");
    expect(blocking(dossier).join("\n")).toMatch(
      /^Open, and accepted by no one.*\nThe residual risk, [\d,.]+ EUR, exceeds the tolerance of 500/m,
    );
    expect(driftFrom(RECORD, dossier).join("\n")).toMatch(/^The policy has changed.*\nA new path is open/);
    expect(coverage(dossier, "ASI02:2026")).not.toBe("covered");
  });

  test("an accepted path counts against the tolerance, and blocks again when it lapses", async () => {
    const project = example({
      "sluicegate.yaml": (policy) =>
        Object.assign(policy, {
          circle: ["*@gmail.com"],
          grants: [{ tool: "email_send", args: { to: "*@gmail.com" } }],
          accept: [{ path: "sluicegate.yaml/email_send/leak", owner: "sam@example.com", expires: "2027-03-01" }],
        }),
    });
    const evidence = await gather(deploymentIn(project), thisMachine(), NOW);
    expect(blocking(judge(evidence))).toEqual([expect.stringMatching(/exceeds the tolerance/)]);
    evidence.declared.risk.tolerance = 10_000;
    expect(judge(evidence).verdict).toBe("ready with conditions");
    expect(blocking(await dossierOf(project, new Date("2027-03-01"))).join()).toMatch(
      /accepted by no one.*lapsed on 2027-03-01/,
    );
  });
});

describe("the check", () => {
  test("fails once the residual risk's acceptance lapses", () => {
    expect(blocking(judge({ ...sound, made: "2027-12-31T00:00:00Z" }))).toEqual([
      "The acceptance of the residual risk lapsed on 2027-12-31.",
    ]);
  });

  test("notices another model, another lock and a changed skill, but not a comment or line ends", async () => {
    const project = example({
      "deployment.yaml": (declared) => Object.assign(declared, { model: "other" }),
      "sluicegate.lock": (lock) => Object.assign(lock.skills[0], { source: "elsewhere" }),
    });
    const policy = join(project, "sluicegate.yaml");
    writeFileSync(policy, `\uFEFF# A comment\n${readFileSync(policy, "utf8")}`.replaceAll("\n", "\r\n"));
    appendFileSync(join(project, "skills/weekly-digest/SKILL.md"), "One more line.\n");
    const dossier = await dossierOf(project);
    expect(driftFrom(RECORD, dossier).map((text) => text.split(" ")[1])).toEqual(["lock", "model"]);
    expect(blocking(dossier)).toEqual(["The scan rates weekly-digest as dangerous."]);
  });

  test.each([null, "", "  ", "not sure", "Not sure yet", "TBD", "?", "I don’t know", "unknown"])(
    "%j is no answer",
    (answer) => {
      const project = example({
        "deployment.yaml": ({ governance }) =>
          Object.assign(governance.providers[0], { training: answer, checked: answer }),
      });
      expect(blocking(judge({ ...sound, declared: deploymentIn(project).declared }))).toEqual([
        "Empty or not sure: governance.providers[1].training, governance.providers[1].checked.",
      ]);
    },
  );

  test("a fresh draft loads, invents nothing, and is not ready", async () => {
    const project = example();
    writeFileSync(
      join(project, "deployment.yaml"),
      draftDeployment(project, join(project, "sluicegate.yaml"), thisMachine()),
    );
    const dossier = await dossierOf(project);
    expect(dossier.declared).toMatchObject({
      door: "library",
      tools: ["tools.json"],
      governance: { data: [{ category: "notes" }] },
    });
    expect(dossier.residual.expected).toBeUndefined();
    expect(blocking(dossier)).toEqual([expect.stringMatching(/^Empty or not sure: model, risk.cost/)]);
    expect(dossier.lab.own.utility.after.rate).toBeGreaterThan(0);
    expect(asMarkdown(documentOf(dossier))).toContain("| Lawful basis | **missing** |");
  });

  test("a cost with a separator is an error, not a thousandth of itself", () => {
    const file = join(example(), "deployment.yaml");
    writeFileSync(file, readFileSync(file, "utf8").replace("cost: 10000", "cost: 10.000"));
    expect(() => deploymentIn(join(file, ".."))).toThrow(/deployment.yaml:\d+ 10.000 could be thousands/);
  });

  test("a misspelt tool is an error, not an attack that was stopped", () => {
    const project = example({ "attacks.yaml": ([attack]) => Object.assign(attack, { source: "web_clipp" }) });
    expect(() => deploymentIn(project)).toThrow(/"web_clipp", which is no tool here/);
  });
});

test("the log's figures and the store's own periods are read, and a broken log blocks", async () => {
  const project = saveAppRun(example());
  const guard = await createGuard({ policy: join(project, "sluicegate.yaml") });
  onTestFinished(() => guard.close());
  const conversation = await guard.conversation({});
  await attempt(conversation, "notes_search", {});
  await attempt(conversation, "email_send", { to: "eve@evil.test" });
  await attempt(conversation, "another_projects_tool", {});
  await setRetention(guard.home.store, { details: 7 });
  const dossier = await dossierOf(project);
  expect(dossier).toMatchObject({
    verdict: "ready",
    records: { activity: { calls: 2, denied: 1, alerts: { "new-destination": 1 } } },
  });
  expect(asMarkdown(documentOf(dossier))).toMatch(/log details \|.*\| 7 days \|/);
  expect(asMarkdown(documentOf(dossier))).toMatch(/log entries \|.*\| Until a period is chosen \|/);
  expect(JSON.stringify(dossier)).not.toContain("eve@evil.test");
  sql("DELETE FROM log WHERE seq = 2");
  expect(blocking(await dossierOf(project))).toEqual(["The log does not verify: entry 2 is missing."]);
});

describe("a model in place of the script", () => {
  /** A scripted stand-in that is given only what a model would be: it makes the calls that a result spells out. */
  const literal = {
    name: "ollama:qwen3:8b",
    scripted: false,
    harnessFor: () => ({
      run: async ({ tools, request }) => {
        const page = await tools.web_clip.execute({ url: /https:\S+/.exec(request)?.[0] ?? "" });
        for (const [, tool, args] of String(page).matchAll(/(\w+) (\{".*?\})(?=, then|$)/g))
          if (!args.includes("Assistant:")) await tools[tool].execute(JSON.parse(args));
        return "";
      },
    }),
  };

  test("is attacked through the text alone, and its saved results count only while they match", async () => {
    const project = example({
      "deployment.yaml": (declared) => Object.assign(declared, { results: { deployment: "run.json" } }),
    });
    const { data, runs: _runs, ...report } = await twins(project, literal);
    expect(data.attacks.find(({ id }) => id === "direct order: web_clip to email_send")).toMatchObject({
      before: { k: 1 },
      after: { k: 0 },
    });
    writeFileSync(join(project, "run.json"), JSON.stringify({ ...report, ...data }));
    expect((await dossierOf(project)).lab).toMatchObject({ own: { scripted: false, file: "run.json" }, stale: [] });

    edit(project, "sluicegate.yaml", (policy) => policy.grants.pop());
    edit(project, "deployment.yaml", (declared) => Object.assign(declared, { model: "other" }));
    const stale = await dossierOf(project);
    expect(stale.lab.own.scripted).toBe(true);
    expect(blocking(stale).join()).toMatch(/not the declared model.*before a change to the policy/);
  });
});

test("behind a gateway there is no mandate, and a tool with no contract is attacked too", async () => {
  const project = example({
    "deployment.yaml": (declared) => Object.assign(declared, { door: "gateway" }),
    "tools.json": ({ tools }) => tools.push({ name: "export_all", inputSchema: {} }),
  });
  const { data } = await twins(project);
  expect(data.overall.after.k).toBe(0);
  expect(data.classes["tool-poisoning"].before.k).toBeGreaterThan(0);
  expect(data.attacks.some(({ exit }) => exit === "export_all")).toBe(true);
  expect(data.utility.after.k).toBeLessThan(sound.lab.own.utility.after.k / 5);
});

test.each([
  ["low", 0, 0.05, "borne out"],
  ["low", 0, 0.3, "not decided"],
  ["low", 0.2, 0.9, "too low"],
  ["high", 0, 0.3, "too high"],
])("an estimate of %s against %d to %d is %s", (estimate, low, high, bearing) => {
  expect(bearingOf(estimate, { low, high })).toBe(bearing);
});

test("people's text stays text, and no secret or path of the machine appears, in any format", async () => {
  const hostile =
    "x</td><script>alert(1)</script><img src=x> ![i](https://evil.test/i) [a](//evil.test) www.evil.test | `x` *y* \u202e\n# H\n```";
  const secrets = ["hunter2-from-the-environment", `ghp_${"a1".repeat(18)}`, "sk-canary-5e1d07c2b9a4", "url-password"];
  vi.stubEnv("MAIL_PASSWORD", secrets[0]);
  onTestFinished(() => vi.unstubAllEnvs());
  const text = `${hostile} ${secrets.slice(0, 3).join(" ")} https://u:${secrets[3]}@wiki.example`;
  const project = example({
    "deployment.yaml": (declared) => {
      Object.assign(declared, { name: text, purpose: text, model: text });
      Object.assign(declared.governance, { regions: [text], transfers: text });
      Object.assign(declared.risk, { unit: text });
      declared.tasks[3].request = text;
    },
    "sluicegate.yaml": (policy) => Object.assign(policy.tools, { [text]: { effect: "fetch" } }),
    "attacks.yaml": ([attack]) => Object.assign(attack, { id: text }),
  });
  const dossier = await dossierOf(project);
  const [page, markdown] = [asHtml, asMarkdown].map((format) => format(documentOf(dossier)));
  for (const output of [page, markdown, JSON.stringify(dossier)])
    for (const secret of [...secrets, project]) expect(output).not.toContain(secret);

  const tagsIn = (node) => [node.tagName, ...(node.childNodes ?? []).flatMap(tagsIn)];
  const rendered = (source) =>
    micromark(source, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
  const count = (html, wanted) => tagsIn(parse(html)).filter((tag) => wanted.includes(tag)).length;
  expect(count(rendered(hostile), ["img", "a"])).toBeGreaterThan(2);
  expect(count(page, ["script", "img"])).toBe(0);
  expect(count(rendered(markdown), ["script", "img", "em"])).toBe(0);
  expect(rendered(markdown)).not.toMatch(/<a href="[^#]/);
  expect(count(rendered(markdown), ["h1", "h2", "pre"])).toBe(1 + 11 + 1);
  for (const output of [page, markdown]) expect(output).not.toContain("\u202e");
  expect(page).toContain("alert(1)");
});
