import { expect, test } from "vitest";
import { Definitions } from "../../src/doors/mcp/definitions.ts";

const CALL = { id: 1, method: "tools/call", params: { name: "late" } };

test("a list that changes while it is read is read again, but not for ever", async () => {
  const listingsWith = async (changes) => {
    let listings = 0;
    const upstream = {
      request: async () => {
        if (listings++ < changes) definitions.forget();
        return { result: { tools: [] } };
      },
    };
    const definitions = new Definitions({ pin: () => ({ definitions: {} }), upstream });
    expect(await definitions.withholds(CALL)).toBe(true);
    return listings;
  };
  expect([await listingsWith(0), await listingsWith(2), await listingsWith(100)]).toEqual([1, 3, 5]);
});
