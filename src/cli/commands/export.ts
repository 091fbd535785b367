import { Option } from "commander";
import { EXPORT_FORMATS, type ExportFormat } from "../../sdk/index.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  command
    .argument("<record>", RECORD_ARGUMENT)
    .addOption(
      new Option("-f, --format <format>", "what to print").choices(Object.keys(EXPORT_FORMATS)).default("citation"),
    )
    .option("--style <style>", "a citation's CSL style, such as ieee (default: apa)")
    .action(async (ref: string, { format, style }: { format: ExportFormat; style?: string }) => {
      const repo = await context.client(ref);
      const text = await repo.records.export(ref, format, { style, signal: context.signal });
      const data: unknown = EXPORT_FORMATS[format].endsWith("json") ? JSON.parse(text) : undefined;
      context.out.result(data ?? { format, text }, data ? JSON.stringify(data, null, 2) : text);
    });
  examples(
    command,
    "repo export abcde-12345",
    "repo export abcde-12345 --format bibtex",
    "repo export abcde-12345 --format datacite-json",
  );
};
