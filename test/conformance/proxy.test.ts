import { onTestFinished } from "vitest";
import { agentAt, proxied } from "../proxy/support.ts";
import { conforms } from "./suite.ts";
import { CONTRACTS } from "./world.js";

const deferred = () => {
  const parts = {};
  parts.promise = new Promise((resolve) => Object.assign(parts, { resolve }));
  return parts;
};

for (const [format, stream] of [
  ["chat", false],
  ["responses", true],
  ["messages", true],
])
  conforms(`proxy (${format})`, async ({ root, policy, run }) => {
    const folder = process.cwd();
    process.chdir(root);
    onTestFinished(() => process.chdir(folder));
    // One request, in which the model waits for the test to say what it calls next.
    let next = deferred();
    let asked = deferred();
    const { url } = await proxied(
      async () => {
        asked.resolve();
        return { calls: [await next.promise] };
      },
      { policy },
    );
    const agent = agentAt(url, { format, stream, run, names: Object.keys(CONTRACTS) });
    const ended = agent.say("Go").catch(() => undefined);
    await asked.promise;
    return async (...call) => {
      const now = next;
      [next, asked] = [deferred(), deferred()];
      now.resolve(call);
      await Promise.race([asked.promise, ended]);
    };
  });
