import { join } from "node:path";
import { expect, test } from "vitest";
import { sluicegate } from "../support/cli.ts";
import { file, folder } from "../support/files.ts";
import { attempt, ME, officeGuard } from "../support/office.ts";

const token = (args, options) => sluicegate(["token", ...args], options);

test("issue, narrow and check with no state folder, then revoke under a running conversation", async () => {
  const nowhere = { SLUICEGATE_HOME: join(folder(), "none") };
  const wide = token(["issue", "--subject", ME, "--grants", "[{ tool: notes }, { tool: mail }]"]).stdout;
  const narrowing = ["narrow", "--subject", "worker", "--grants", `@${file("grants.yaml", "- tool: notes")}`, "--json"];
  const narrow = JSON.parse(token(narrowing, { input: wide, env: nowhere }).stdout).token;
  expect(token(["inspect", `@${file("token", narrow)}`]).stdout).toMatch(/issued to sam.*narrowed for worker/s);

  const conversation = await (await officeGuard()).conversation({ token: narrow });
  expect(await attempt(conversation, "notes", {})).toBe("allow");
  expect(token(["revoke"], { input: wide, env: nowhere }).status).toBe(2);
  expect(token(["revoke"], { input: wide }).status).toBe(0);
  expect(await attempt(conversation, "notes", {})).toBe("token-revoked");

  expect(token(["rotate"]).status).toBe(0);
  const keys = file("keys.json", token(["keys", "--json"]).stdout);
  const { status, stdout } = token(["check", "--tool", "mail", "--keys", keys, "--json"], {
    input: narrow,
    env: nowhere,
  });
  expect([status, JSON.parse(stdout).reasons.map(({ cause }) => cause)]).toEqual([1, ["token-revoked", "token-tool"]]);
});
