import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edit, example } from "../dossier/support.ts";
import { sluicegate } from "../support/cli.ts";

test("build, sign, verify and check; then loosen the policy", () => {
  const cwd = example({ "deployment.yaml": ({ risk }) => Object.assign(risk, { until: "2999-01-01" }) });
  const run = (...args) => sluicegate(args, { cwd });
  const { key } = JSON.parse(run("sign", "--new-key", "key.jwk", "--json").stdout);
  const recorded = readFileSync(join(cwd, "deployment.lock"), "utf8");
  expect(run("dossier", "--out", "d.html", "d.md", "d.json", "--sign", "key.jwk").status).toBe(0);
  // The acceptance has been extended, and all else is as the example has it on record.
  const [{ version: _version, ...before }, now] = [recorded, readFileSync(join(cwd, "deployment.lock"), "utf8")].map(
    (text) => JSON.parse(text),
  );
  expect(now).toMatchObject({ basis: before.basis, since: before });
  expect(readFileSync(join(cwd, "d.md"), "utf8")).toContain("the acceptance of the risk has changed");
  expect(JSON.parse(readFileSync(join(cwd, "d.json"), "utf8")).verdict).toBe("ready with conditions");
  expect(existsSync(process.env.SLUICEGATE_HOME)).toBe(false);

  expect(run("dossier", "verify", "d.html", `--key=${key}`).status).toBe(0);
  expect(run("dossier", "verify", "d.html", "--key", "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo").status).toBe(1);
  appendFileSync(join(cwd, "d.html"), " ");
  expect(run("dossier", "verify", "d.html", `--key=${key}`).stdout).toContain("has changed");

  expect(run("dossier", "--out", "tools.json")).toMatchObject({ status: 2, stderr: expect.stringContaining("inputs") });
  expect(run("dossier", "init")).toMatchObject({ status: 2, stderr: expect.stringContaining("exists already") });
  edit(cwd, "sluicegate.yaml", (policy) => Object.assign(policy, { circle: ["*"] }));
  expect(run("dossier", "--check")).toMatchObject({ status: 1, stdout: expect.stringContaining("Verdict: not ready") });
});
