import { defineConfig } from "vitest/config";
import { SLOW } from "../../vitest.config.ts";

export default defineConfig({
  test: {
    include: ["test/integration/*.test.ts", ...SLOW],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 1_500_000,
    maxWorkers: 1,
  },
});
