import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/integration/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 1_500_000,
    maxWorkers: 1,
  },
});
