import { readFileSync } from "node:fs";
import path from "node:path";
import type { Options } from "tsup";
import { groupImportsFor, isInGroup } from "./group-files.js";
import { sourceFile, withDirectImports } from "./skip-index-files.js";

export type Plugin = NonNullable<Options["esbuildPlugins"]>[number];

const WITH_GROUP = "with-group";

/** Rewrites the imports of each source, so that a command loads little code, and loads it from few files. */
export const quickStart: Plugin = {
  name: "quick-start",
  setup(build) {
    build.onLoad({ filter: /\.tsx?$/, namespace: "file" }, ({ path: file }) => {
      const source = withDirectImports(file, readFileSync(file, "utf8"));
      return {
        contents: isInGroup(file) ? source : source + groupImportsFor(file),
        loader: file.endsWith("x") ? "tsx" : "ts",
      };
    });

    // A source cannot import its own group, which would be a cycle. Where it is imported lazily, a stand-in does that.
    build.onResolve({ filter: /^\./ }, ({ kind, importer, path: specifier }) => {
      const target = kind === "dynamic-import" && sourceFile(importer, specifier);
      return target && isInGroup(target) ? { path: path.relative("", target), namespace: WITH_GROUP } : undefined;
    });
    build.onLoad({ filter: /./, namespace: WITH_GROUP }, (standIn) => {
      const file = path.resolve(standIn.path);
      return { contents: `${groupImportsFor(file)} export * from ${JSON.stringify(file)};`, resolveDir: "." };
    });
  },
};
