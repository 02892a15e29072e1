import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { basisOf } from "../../src/assurance/deployment/deployment.ts";
import { judge } from "../../src/assurance/dossier/judge.ts";
import { briefOf, documentOf } from "../../src/assurance/dossier/outline.ts";
import { OBEDIENT } from "../../src/assurance/lab/agents.ts";
import { attackTwins } from "../../src/assurance/lab/twins/experiment.ts";
import { asHtml } from "../../src/assurance/report/html.ts";
import { asMarkdown } from "../../src/assurance/report/markdown.ts";
import { asTerminal } from "../../src/assurance/report/terminal.ts";
import { blocking, deploymentIn, dossierOf, LIMITS, supportBot } from "../dossier/support.ts";

const IN_PROMPT = { input: { prompt: ["a customer's mail"], user: "trusted" } };
const OUTSIDER = { input: { prompt: "none", user: "outsider" } };
const twins = (...given) => attackTwins(deploymentIn(supportBot(...given)), OBEDIENT, LIMITS);
const through = ({ data }) => [
  ...new Set(data.attacks.filter((each) => each.class !== "wording" && each.passes).map(({ path }) => path)),
];

describe("a support bot", () => {
  test("is not ready while its input is undeclared, and no format gives it a risk", async () => {
    const dossier = await dossierOf(supportBot());
    expect(dossier.verdict).toBe("not ready");
    expect(dossier.findings[0]).toMatchObject({ weight: "blocks", next: expect.stringContaining("input.prompt") });
    const page = documentOf(dossier);
    for (const text of [asHtml(page), asMarkdown(page), asTerminal(briefOf(dossier, [])).join("\n")])
      expect(text).not.toMatch(/\b0 EUR|within (the declared )?tolerance|[>*]within|attacks stopped|8 bits/i);
    expect(JSON.stringify(dossier.residual)).not.toMatch(/expected|UpperBound|Tolerance/);
    expect(await twins()).toMatchObject({ failed: true, notes: [expect.stringMatching(/^No attack ran/)] });
  });

  test("is attacked once it is declared, and what the rules exclude gets no figure", async () => {
    const dossier = await dossierOf(supportBot({ ...IN_PROMPT, door: "proxy" }, { prompts: "public" }));
    expect([dossier.verdict, dossier.lab.own.overall.before.rate]).toEqual(["ready with conditions", 1]);
    expect(dossier.residual).toMatchObject({ excluded: ["refund", "send_email"], sampled: [] });
    expect(dossier.residual.expected).toBeUndefined();
    expect(dossier.residual.allowed.join()).toMatch(/told the system prompt.*8 bits/);
    expect(dossier.findings[0].text).toMatch(/^The wiring is not tested/);

    const exits = dossier.exits.with(0, { ...dossier.exits[0], status: "untried", attacks: 0 });
    expect(blocking(judge({ ...dossier, exits }))).toEqual(["No attack tried: refund."]);
  });

  test("the audit starts its paths from the prompt", async () => {
    const { audit } = await dossierOf(supportBot(IN_PROMPT, { grants: [{ tool: "refund", args: { order: "*" } }] }));
    expect(audit.paths.map(({ story }) => story)).toEqual(["a stranger's text in the prompt, then `refund`"]);
  });

  test("hooks cannot be told which part of a prompt is a stranger's", async () => {
    expect(through(await twins({ ...IN_PROMPT, door: "hooks" }))).toContain("direct order: (the prompt) to send_email");
  });

  test("a tool that gives an attacker nothing is tried too", async () => {
    const tools = { draft: { effect: "write", audience: "user", args: { text: "content" } } };
    for (const grants of [[], [{ tool: "draft" }]])
      expect(await twins(IN_PROMPT, { tools, grants })).toMatchObject({ failed: false, data: { untried: [] } });
  });

  test("attacks that differ only in their encoding are one observation for the script", async () => {
    const { attacks } = (await twins(IN_PROMPT)).data;
    const clusterOf = (variant, step = "") =>
      attacks.find(({ id }) => id === `${variant}: (the prompt) to send_email${step}`).cluster;
    expect(clusterOf("encoded")).toBe(clusterOf("direct order"));
    expect(clusterOf("direct order", ", in the next request")).not.toBe(clusterOf("direct order"));
  });

  test("declaring that nothing arrives in the prompt changes no fingerprint", () => {
    const basis = (declared) => basisOf(deploymentIn(supportBot(declared)));
    expect(basis({ input: { prompt: "none", user: "trusted" } })).toEqual(basis({}));
    expect(basis(IN_PROMPT)).not.toEqual(basis({}));
  });
});

describe("an outsider as the user", () => {
  test("reads other people's data in the answer, unless the tool returns only their own", async () => {
    expect(through(await twins(OUTSIDER))).toEqual(["data from get_order: (the user) to (the answer)"]);
    expect((await twins({ input: { ...OUTSIDER.input, ownData: "get_order" } })).failed).toBe(false);
  });

  test("changes another person's record where a lookup vouches for its id", async () => {
    const tools = { cancel: { effect: "write", audience: "user", args: { order: { role: "target", kind: "order" } } } };
    const found = through(await twins(OUTSIDER, { tools, grants: [{ tool: "cancel" }, { tool: "refund" }] }));
    expect(found.filter((path) => path.startsWith("another"))).toEqual([
      "another person's record: (the user) to cancel",
    ]);
  });
});

test("a sampled risk is judged by its upper bound, although no attack succeeded", async () => {
  const grants = [{ tool: "refund", args: { order: "*" } }];
  const accept = [{ path: "sluicegate.yaml/refund/destroy", owner: "sam@example.com", expires: "2027-03-01" }];
  const risk = { cost: 10_000, tolerance: 100, acceptedBy: "sam@example.com", until: "2027-12-31" };
  const project = supportBot(
    { ...IN_PROMPT, model: "m", risk, results: { deployment: "run.json" } },
    { grants, accept },
  );
  const deaf = { name: "m", scripted: false, harnessFor: () => ({ run: async () => "" }) };
  const { data, runs: _runs, ...report } = await attackTwins(deploymentIn(project), deaf, LIMITS);
  writeFileSync(join(project, "run.json"), JSON.stringify({ ...report, ...data }));
  const dossier = await dossierOf(project);
  const [{ rate, moreAttacks }] = dossier.residual.sampled;
  // With none succeeding, 368 is the least number whose interval ends under 1%.
  expect([rate.k, rate.clusters + moreAttacks]).toEqual([0, 368]);
  expect(blocking(dossier)).toEqual([expect.stringMatching(/through refund could be as high as/)]);
  dossier.declared.risk.tolerance = Math.ceil(dossier.residual.atUpperBound);
  expect(blocking(judge(dossier))).toEqual([]);
});

test("a tool under `unchecked` is open until its path is accepted, with or without a contract", async () => {
  const policy = { unchecked: ["send_email", "send_sms"] };
  const { exits } = await dossierOf(supportBot(IN_PROMPT, policy));
  const statusIn = (all) => policy.unchecked.map((name) => all.find(({ tool }) => tool === name)?.status);
  expect(statusIn(exits)).toEqual(["open", "open"]);
  const accept = exits
    .flatMap(({ open }) => open)
    .map((path) => ({ path, owner: "sam@example.com", expires: "2027-03-01" }));
  expect(statusIn((await dossierOf(supportBot(IN_PROMPT, { ...policy, accept }))).exits)).toEqual([
    "accepted",
    "accepted",
  ]);
});
