import { importOptional } from "../base/optional.ts";

// What `import` gets, so that a missing peer is named with its install command. `require` cannot wait, and gets the adapter.

const PEERS = ["langchain", "@langchain/core", "@langchain/langgraph"];
for (const name of ["@langchain/core/messages", "@langchain/langgraph", "langchain"])
  await importOptional(name, "", PEERS);

export const { guardMiddleware } = await import("./library/langchain.ts");
