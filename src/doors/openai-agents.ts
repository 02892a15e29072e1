import { importOptional } from "../base/optional.ts";

// What `import` gets, so that a missing peer is named with its install command. `require` cannot wait, and gets the adapter.

await importOptional("@openai/agents");

export const { guardAgent, guardTools } = await import("./library/openai-agents.ts");
