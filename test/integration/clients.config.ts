import { defineConfig } from "vitest/config";

// `npm run test:clients` starts this in namespaces of its own, with no network but loopback.
export default defineConfig({
  test: {
    include: ["test/integration/real-clients/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 600_000,
    maxWorkers: 2,
  },
});
