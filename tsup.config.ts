import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "tsup";
import { skipIndexFiles } from "./scripts/skip-index-files.js";

/** Most commands need these, and Node takes longer to load their many small files than to do a whole check. */
const BUNDLED = [
  "zod",
  "yaml",
  "htmlparser2",
  "entities",
  "domhandler",
  "domutils",
  "domelementtype",
  "dom-serializer",
];

function writeBundledLicences(outDir: string): void {
  const licences = BUNDLED.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
  writeFileSync(path.join(outDir, "BUNDLED-LICENSES.txt"), licences.join("\n\n"));
}

export default defineConfig(({ outDir = "dist" }) => ({
  entry: { bin: "src/cli/bin.ts", index: "src/index.ts", practice: "src/practice/index.ts" },
  format: "esm",
  target: "node20",
  // Each `import()` becomes a chunk, so a command loads only what it uses.
  splitting: true,
  clean: true,
  noExternal: BUNDLED,
  esbuildPlugins: [skipIndexFiles],
  esbuildOptions(options) {
    // This is yaml's ES module build. The one that it offers to Node is CommonJS, which an ES module cannot hold.
    options.alias = { yaml: "./node_modules/yaml/browser/index.js" };
  },
  onSuccess: async () => writeBundledLicences(outDir),
}));
