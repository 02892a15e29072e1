import { expect, test } from "vitest";
import { textOf } from "../../src/assurance/audit/text.ts";
import { MORE_TOOLS } from "../quiet/support.ts";
import { TOOLS } from "../support/office.ts";
import { auditOf, machineWith } from "./support.ts";

const listed = async (more) => {
  const machine = machineWith({
    "sluicegate.yaml": { version: 1, tools: { pay: TOOLS.pay, buy: MORE_TOOLS.buy }, ...more },
  });
  const lines = textOf(await auditOf(machine, ["sluicegate.yaml"]), { machine, full: false, bold: String });
  return lines.join("\n").match(/opt-in .*/g);
};

test("each opt-in is listed with its cost, and none by default", async () => {
  const grants = [
    { tool: "pay", args: { amount: { max: 20 } }, uses: 3 },
    { tool: "pay", args: { amount: { max: 5 } } },
    { tool: "buy", args: { id: { pick: true, total: 90 } } },
  ];
  expect(await listed({})).toBeNull();
  expect(await listed({ grants, errands: true, scratch: ["/srv/downloads"], prompts: "public" })).toEqual(
    [
      /budget: pay .* 60 in all/,
      /5 a call, with no limit/,
      /pick: buy .* 90/,
      /errands/,
      /scratch.*downloads/,
      /public-prompts/,
    ].map((each) => expect.stringMatching(each)),
  );
});
