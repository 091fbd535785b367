import { count, type DownloadOptions, formatSize, totalSize } from "../../sdk/index.js";
import { paceFlags } from "../flags/transfer.js";
import { collect } from "../flags/values.js";
import { withProgress } from "../output/progress.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  command
    .argument("<record>", "an id, a DOI, a URL or a secret link")
    .argument("[dir]", "where the files go", ".")
    .option("--include <glob>", "take only the files that match (repeatable)", collect)
    .option("--exclude <glob>", "leave out the files that match (repeatable)", collect)
    .option("--overwrite", "replace a local file that differs")
    .option("--no-join", "keep a split file as its pieces");
  paceFlags(command).action(async (record: string, dir: string, flags: DownloadOptions) => {
    const repo = await context.client(record);
    const files = await withProgress(context, (shown) => repo.files.download(record, dir, { ...flags, ...shown }));
    const fetched = files.filter(({ action }) => action === "downloaded");
    const kept = files.length > fetched.length ? `; ${files.length - fetched.length} already there` : "";
    const summary = `${count(fetched.length, "file")} downloaded (${formatSize(totalSize(fetched))})${kept}.`;
    context.out.result({ files }, files.length > 0 ? summary : "There are no files to download.");
  });
  examples(command, "repo download abcde-12345 ./copy", "repo download abcde-12345 ./copy --include '*.csv'");
};
