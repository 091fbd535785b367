import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const CONTRACT_AND_E2E_TESTS = "test/{contract,e2e}/**/*.test.{js,jsx}";

/** The tests that move a file's bytes, which depend on the storage and on what stands in front of the server. */
const TRANSFER_TESTS = "test/{contract,e2e}/{files,multipart,upload,download,signals}*.test.js";

/** The tests that the practice repository cannot run, and whose outcome depends on the release. */
const RELEASE_TESTS = "test/live/releases/*.test.js";

const NGINX_TESTS = "test/live/nginx*.test.js";

const common = { setupFiles: ["test/support/isolate.js"], testTimeout: 60_000, hookTimeout: 120_000 };

/** A suite on one real server of `test/invenio`. `ports` are the kinds of storage that `eachServer` may use there. */
function liveProject(name, { server, ports, include, exclude = [] }) {
  return {
    test: {
      ...common,
      name,
      include,
      exclude,
      provide: { wantedServer: { server, ports } },
      setupFiles: [...common.setupFiles, "test/support/no-keep-alive.js"],
      globalSetup: ["test/support/start-invenio.js"],
      testTimeout: 240_000,
    },
  };
}

export default defineConfig({
  test: {
    // Most tests wait on a server, so two cores are worth three workers.
    maxWorkers: Math.max(3, Math.min(availableParallelism() - 1, 4)),
    globalSetup: ["test/support/build-once.js"],
    projects: [
      { test: { ...common, name: "offline", include: ["test/**/*.test.{js,jsx}"], exclude: ["test/live/**"] } },
      liveProject("live", {
        server: "14",
        ports: ["disk", "s3"],
        include: [CONTRACT_AND_E2E_TESTS, "test/live/**/*.test.{js,jsx}"],
        exclude: [NGINX_TESTS],
      }),
      liveProject("live-nginx", {
        server: "nginx",
        ports: ["disk"],
        include: [TRANSFER_TESTS, NGINX_TESTS],
      }),
      liveProject("live-13", {
        server: "13",
        ports: ["disk"],
        include: [CONTRACT_AND_E2E_TESTS, RELEASE_TESTS],
      }),
      liveProject("live-12", {
        server: "12",
        ports: ["disk"],
        include: [CONTRACT_AND_E2E_TESTS, RELEASE_TESTS],
      }),
    ],
  },
});
