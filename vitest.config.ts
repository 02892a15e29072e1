import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These need Python or a model, and run from `npm run test:integration`.
    exclude: ["test/integration/**"],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 60_000,
    maxWorkers: 2,
  },
});
