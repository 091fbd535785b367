import { defineConfig } from "tsup";

export default defineConfig({
  entry: { bin: "src/cli/bin.ts", index: "src/index.ts", practice: "src/practice/index.ts" },
  format: "esm",
  target: "node20",
  // Each `import()` becomes a chunk, so a command loads only what it uses.
  splitting: true,
  clean: true,
});
