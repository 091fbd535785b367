import { Option } from "commander";
import { EXPORT_FORMAT_NAMES, EXPORT_FORMATS, type ExportFormat } from "../../sdk/index.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

function isJsonFormat(format: ExportFormat): boolean {
  return Object.entries(EXPORT_FORMATS).some(([name, mediaType]) => name === format && mediaType.endsWith("json"));
}

export const define: Define = (command, context) => {
  command
    .argument("<record>", RECORD_ARGUMENT)
    .addOption(new Option("-f, --format <format>", "what to print").choices(EXPORT_FORMAT_NAMES).default("citation"))
    .option("--style <style>", "a citation's CSL style, such as ieee (default: apa)")
    .action(async (ref: string, { format, style }: { format: ExportFormat; style?: string }) => {
      const repo = await context.client(ref);
      const text = await repo.records.export(ref, format, { style, signal: context.signal });
      const data: unknown = isJsonFormat(format) ? JSON.parse(text) : undefined;
      context.out.result(data ?? { format, text }, data ? JSON.stringify(data, null, 2) : text);
    });
  examples(
    command,
    "repo export abcde-12345",
    "repo export abcde-12345 --format bibtex",
    "repo export abcde-12345 --format datacite-json",
    "repo export abcde-12345 --format badge",
  );
};
