import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const common = {
  globalSetup: ["test/support/build-once.js"],
  setupFiles: ["test/support/isolate.js"],
  testTimeout: 60_000,
  hookTimeout: 120_000,
};

export default defineConfig({
  test: {
    // Most tests wait on a server, so two cores are worth two workers.
    maxWorkers: Math.max(2, Math.min(availableParallelism() - 1, 4)),
    projects: [
      {
        extends: true,
        test: { ...common, name: "offline", include: ["test/**/*.test.{js,jsx}"], exclude: ["test/live/**"] },
      },
      {
        extends: true,
        test: {
          ...common,
          name: "live",
          include: ["test/{contract,e2e,live}/**/*.test.{js,jsx}"],
          setupFiles: [...common.setupFiles, "test/support/short-keep-alive.js"],
          globalSetup: [...common.globalSetup, "test/support/start-invenio.js"],
          testTimeout: 240_000,
        },
      },
    ],
  },
});
