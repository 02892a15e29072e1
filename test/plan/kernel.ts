export * from "../../src/kernel/label.ts";
export * from "../../src/kernel/plan/check.ts";
export * from "../../src/kernel/plan/interpret.ts";
export * from "../../src/kernel/plan/tree.ts";
export * from "../../src/kernel/plan/value.ts";
export { readOutcome } from "../../src/kernel/result.ts";
