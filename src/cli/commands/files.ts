import { count, formatSize, listSome, totalSize } from "../../sdk/index.js";
import { type TransferFlags, transferFlags, transferOptions } from "../flags/transfer.js";
import { withProgress } from "../output/progress.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  const { out, signal } = context;
  examples(command, "repo files ls abcde-12345", "repo files add abcde-12345 ./data");

  const ls = command
    .command("ls")
    .description("list the files of a draft or a record")
    .argument("<record>", "an id, a DOI, a URL or a secret link")
    .action(async (record: string) => {
      const listed = await (await context.client(record)).files.list(record, { signal });
      const files = listed.map(({ key, size, checksum, status, unverified }) => {
        return { key, size: size ?? null, checksum: checksum ?? null, status: unverified ? "unverified" : status };
      });
      const rows = files.map((file) => [file.status, formatSize(file.size ?? 0), file.checksum ?? "-", file.key]);
      out.result({ files }, table(rows));
      out.note(`${count(files.length, "file")}, ${formatSize(totalSize(files))}`);
    });
  examples(ls, "repo files ls abcde-12345");

  const add = command
    .command("add")
    .description("upload files to a draft and verify them; run it again to resume")
    .argument("<record>", "the draft's id or URL")
    .argument("<paths...>", "files, and folders whose contents are wanted")
    .option("--replace", "overwrite a file of the same name that differs");
  transferFlags(add).action(async (record: string, paths: string[], flags: TransferFlags & { replace?: boolean }) => {
    const repo = await context.client(record);
    const options = { ...transferOptions(flags), replace: flags.replace };
    const files = await withProgress(context, (shown) => repo.files.upload(record, paths, { ...options, ...shown }));
    const uploaded = files.filter(({ action }) => action === "uploaded");
    const kept = files.length > uploaded.length ? `; ${files.length - uploaded.length} already there` : "";
    out.result({ files }, `${count(uploaded.length, "file")} uploaded (${formatSize(totalSize(uploaded))})${kept}.`);
  });
  examples(add, "repo files add abcde-12345 ./data", "repo files add abcde-12345 ./data --replace --limit-rate 5MB");

  const rm = command
    .command("rm")
    .description("remove files from a draft")
    .argument("<record>", "the draft's id or URL")
    .argument("<keys...>", "names as `repo files ls` shows them")
    .action(async (record: string, keys: string[]) => {
      const repo = await context.client(record);
      const confirm = (found: string[]) =>
        context.confirm(`Remove ${listSome(found)} from the draft?`, { needsYes: true });
      const removed = await repo.files.delete(record, keys, { signal, confirm });
      const files = removed.map(({ key, size, checksum }) => {
        return { key, size: size ?? null, checksum: checksum ?? null, action: "removed" };
      });
      out.result({ files }, `${count(files.length, "file")} removed.`);
    });
  examples(rm, "repo files rm abcde-12345 notes.txt --yes");
};
