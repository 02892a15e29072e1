import { spawnSync } from "node:child_process";
import { tool as agentsTool } from "@openai/agents";
import { jsonSchema, tool } from "ai";
import { tool as langchainTool } from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { defineContract, wrap } from "../../src/index.ts";
import { mailInput } from "../support/agents.ts";
import { repo } from "../support/files.ts";
import { attempt, EVE, ME, officeGuard, taint } from "../support/office.ts";

const execute = () => "ok";
const contract = { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" } };

test.each([
  ["Zod 4", mailInput.extend({ at: z.date() })],
  ["Zod 3", z3.object({ to: z3.string(), body: z3.string() })],
  ["JSON Schema", z.toJSONSchema(mailInput)],
  ["an AI SDK tool", tool({ inputSchema: jsonSchema(z.toJSONSchema(mailInput)), execute })],
  ["an OpenAI Agents tool", agentsTool({ name: "a", description: "", parameters: mailInput, execute })],
  ["a LangChain tool", langchainTool(execute, { name: "a", schema: mailInput })],
])("argument names are checked against %s", (_name, described) => {
  expect(defineContract(described, contract)).toEqual(contract);
  expect(() => defineContract(described, { ...contract, args: { too: "destination" } })).toThrow(
    /no argument "too"\n {2}help: its arguments are to, body/,
  );
});

test("a contract from code is enforced, and may not clash with the policy's", async () => {
  const guard = await officeGuard({ contracts: { fax: defineContract(mailInput, contract) } });
  const conversation = await guard.conversation({ grants: [{ tool: "fax" }] });
  await taint(conversation);
  expect(await attempt(conversation, "fax", { to: ME, body: "a b" })).toBe("allow");
  expect(await attempt(conversation, "fax", { to: EVE, body: "a b" })).toBe("untrusted-value not-a-reader");
  await expect(officeGuard({ contracts: { mail: contract } })).rejects.toThrow(
    /mail has a contract in the policy and another in code/,
  );
});

test("wrap passes on further parameters, and has nothing under a prototype's names", async () => {
  const tools = wrap({ notes: (args, extra) => [args, extra] }, await (await officeGuard()).conversation());
  expect(await tools.notes({ a: 1 }, "more")).toEqual([{ a: 1 }, "more"]);
  expect(tools.constructor).toBeUndefined();
});

test("guarded tools keep their types, and a misspelt argument does not compile", () => {
  const options = [
    "--ignoreConfig",
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--types",
    "node",
  ];
  const compiled = spawnSync(
    process.execPath,
    [repo("node_modules/typescript/bin/tsc"), ...options, repo("test/fixtures/types.ts")],
    { encoding: "utf8" },
  );
  expect(compiled).toMatchObject({ status: 0, stdout: "" });
});
