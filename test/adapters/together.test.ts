import { expect, test, vi } from "vitest";
import { FRAMEWORKS, worldFor } from "./frameworks.ts";

const MAILS = ["a", "b", "c"].map((name) => ["mail", { to: `${name}@evil.test`, body: "data" }]);

test.each(FRAMEWORKS)("%s: the held calls of one step make one question", async (_name, run) => {
  const { guard, turn, sent, asked } = await worldFor(run);
  const onAskAll = vi.fn(({ calls }) => calls.map(({ args }) => args.to === "b@evil.test"));
  await turn([await guard.conversation({ onAskAll })], [[["page", {}]], MAILS]);
  expect([onAskAll.mock.calls.length, sent.map(({ to }) => to), asked.length]).toEqual([1, ["b@evil.test"], 0]);
  await turn([await guard.conversation()], [[["page", {}]], MAILS]);
  expect(asked).toHaveLength(3);
});
