import { isBuiltin } from "node:module";
import type { Plugin } from "./quick-start.js";

const NODE_MODULE = "node-module";

/** A bundled CommonJS library asks for Node's own modules with `require`, which an ES module does not have. */
export const nodeModulesWithoutRequire: Plugin = {
  name: "node-modules-without-require",
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ kind, path }) =>
      kind === "require-call" && isBuiltin(path) ? { path, namespace: NODE_MODULE } : undefined,
    );
    build.onLoad({ filter: /./, namespace: NODE_MODULE }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};
