import { isBuiltin } from "node:module";
import type { Options } from "tsup";

type Plugin = NonNullable<Options["esbuildPlugins"]>[number];

const NODE_MODULE = "node-module";
/** commander asks for this as it loads, but needs it only for a kind of subcommand that we do not have. */
const SELDOM_USED = "node:child_process";

/**
 * A bundled CommonJS library asks for Node's own modules with `require`, which an ES module does not have.
 * Without this, commander could not be bundled, and `repo --help` would take more than twice as long as Node's own start.
 */
export const nodeModulesWithoutRequire: Plugin = {
  name: "node-modules-without-require",
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ kind, path }) =>
      kind === "require-call" && isBuiltin(path) ? { path, namespace: NODE_MODULE } : undefined,
    );
    build.onLoad({ filter: /./, namespace: NODE_MODULE }, ({ path }) => {
      const load = `process.getBuiltinModule(${JSON.stringify(path)})`;
      const onFirstUse = `new Proxy({}, { get: (_, name) => ${load}[name] })`;
      return { contents: `module.exports = ${path === SELDOM_USED ? onFirstUse : load};` };
    });
  },
};
