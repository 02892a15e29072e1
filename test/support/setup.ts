import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeEach } from "vitest";

// No test may touch the real home or state folder.
const root = realpathSync(mkdtempSync(join(tmpdir(), "sluicegate-test-")));
process.env.SLUICEGATE_TEST_ROOT = root;
process.env.HOME = root;
for (const name of ["SLUICEGATE_STORE", "SLUICEGATE_ALERT_WEBHOOK"]) delete process.env[name];
process.env.SLUICEGATE_HOME = join(root, "state");
beforeEach(() => {
  process.env.SLUICEGATE_HOME = join(mkdtempSync(join(root, "home-")), "state");
});
// A test that has installed packages leaves very many files.
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }), 120_000);

fc.configureGlobal({ seed: 20270101, numRuns: 300 });
