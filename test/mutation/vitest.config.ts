import { defineConfig } from "vitest/config";

export default defineConfig({ test: { include: ["test/mutation/all.ts"], setupFiles: ["test/support/setup.ts"] } });
