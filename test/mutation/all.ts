// The tests that reach the decision in their own process, the quickest first.
import "../kernel/parts.test.ts";
import "../calls/life.test.ts";
import "../calls/files.test.ts";
import "../calls/leads-to.test.ts";
import "../calls/detours.test.ts";
import "../kernel/vectors.test.ts";
import "../kernel/label.test.ts";
import "../calls/approvals.test.ts";
import fc from "fast-check";

fc.configureGlobal({ seed: 20270101, numRuns: 100 });

export { tests } from "vitest";
