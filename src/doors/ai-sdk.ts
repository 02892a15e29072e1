import { importOptional } from "../base/optional.ts";

// What `import` gets, so that a missing peer is named with its install command. `require` cannot wait, and gets the adapter.

await importOptional("ai");

export const { guardModel, guardTools } = await import("./library/ai-sdk.ts");
