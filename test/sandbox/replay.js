// Runs inside the sandbox. Sends the hook events on stdin through the relay's client, and prints the answers.
import { json } from "node:stream/consumers";

const { relayHook } = await import(process.argv[2]);
const answers = [];
for (const event of await json(process.stdin))
  answers.push(await relayHook(process.env.SLUICEGATE_RELAY, "claude-code", event));
process.stdout.write(JSON.stringify(answers));
