import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "tsup";
import { nodeModulesWithoutRequire } from "./scripts/node-modules-plugin.js";

/** Most commands need these, and Node takes longer to load their many small files than to do a whole check. */
const BUNDLED = [
  "@exodus/bytes",
  "commander",
  "p-limit",
  "yocto-queue",
  "zod",
  "yaml",
  "htmlparser2",
  "entities",
  "domhandler",
  "domelementtype",
];

function licenceFileOf(name: string): string {
  const folder = path.join("node_modules", name);
  return path.join(folder, readdirSync(folder).find((file) => /^licen[cs]e/i.test(file)) ?? "LICENSE");
}

function writeBundledLicences(outDir: string): void {
  const licences = BUNDLED.map((name) => `${name}\n\n${readFileSync(licenceFileOf(name), "utf8")}`);
  writeFileSync(path.join(outDir, "BUNDLED-LICENSES.txt"), licences.join("\n\n"));
}

export default defineConfig(({ outDir = "dist" }) => ({
  entry: { bin: "src/cli/bin.ts", index: "src/index.ts", practice: "src/practice/index.ts" },
  format: "esm",
  target: "node20",
  // Each `import()` becomes a chunk, so a command loads only what it uses.
  splitting: true,
  clean: true,
  removeNodeProtocol: false,
  noExternal: BUNDLED,
  esbuildPlugins: [nodeModulesWithoutRequire],
  esbuildOptions(options) {
    // This is yaml's ES module build. The one that it offers to Node is CommonJS, which an ES module cannot hold.
    options.alias = { yaml: "./node_modules/yaml/browser/index.js", htmlparser2: "./scripts/htmlparser2-parts.js" };
  },
  onSuccess: async () => writeBundledLicences(outDir),
}));
