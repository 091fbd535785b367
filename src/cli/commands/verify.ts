import { count } from "../../sdk/text.js";
import { scanFlags, type TransferFlags, transferOptions } from "../flags/transfer.js";
import { withProgress } from "../output/progress.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

const DIFFERS = 7;

export const define: Define = (command, context) => {
  command
    .argument("<record>", "an id, a DOI, a URL or a secret link")
    .argument("<paths...>", "the files and folders to compare with it")
    .option("--quick", "do not read again a file whose size and times are unchanged");
  scanFlags(command).action(async (record: string, paths: string[], flags: TransferFlags & { quick?: boolean }) => {
    const repo = await context.client(record);
    const options = { ...transferOptions(flags), quick: flags.quick };
    const result = await withProgress(context, (shown) => repo.files.verify(record, paths, { ...options, ...shown }));
    const unequal = result.files.filter(({ state }) => state !== "same");
    const same = `${result.files.length - unequal.length} of ${count(result.files.length, "file")}`;
    const rows = table(unequal.map(({ state, key }) => [state, key]));
    context.out.result(result, [...rows, `${same} the same here and in ${result.id}.`]);
    if (!result.ok) context.exitCode = DIFFERS;
  });
  examples(command, "repo verify abcde-12345 ./data");
};
