import {
  accessMessage,
  conceptDoiOf,
  doiOf,
  formatSize,
  htmlToText,
  type RepoRecord,
  recordUrl,
  STATUSES,
  statusOf,
  summarize,
} from "../../sdk/index.js";
import { partiesText } from "../output/plan-text.js";
import { factLines, printRecord, RECORD_ARGUMENT } from "../output/record-text.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  command
    .argument("<record>", RECORD_ARGUMENT)
    .option("--published", "show what is published, even where you have a draft of a correction")
    .action(async (ref: string, { published }: { published?: boolean }) => {
      const { records } = await context.client(ref);
      const record = await records[published ? "get" : "current"](ref, { signal: context.signal });
      printRecord(context, record, lines(record));
    });
  examples(command, "repo show abcde-12345", "repo show abcde-12345 --json");
};

function lines(record: RepoRecord): string[] {
  const { metadata } = record;
  const { title, creators, version, licences, access, files } = summarize(record);
  const correction = record.is_draft && record.is_published;
  const facts = factLines([
    ["Title", title || "(none yet)"],
    ["Id", record.id],
    ["Status", correction ? "Unpublished correction of a published record" : STATUSES[statusOf(record)].label],
    ["Creators", partiesText(creators)],
    ["Type", metadata.resource_type?.title?.en ?? metadata.resource_type?.id],
    ["Date", metadata.publication_date],
    ["Version", version],
    ["Publisher", metadata.publisher],
    ["Licence", licences.join(", ")],
    ["Keywords", metadata.subjects?.map(({ subject, id }) => subject ?? id).join(", ")],
    ["Access", accessMessage(access)],
    ["DOI", doiOf(record)],
    ["Concept DOI", conceptDoiOf(record)],
    ["URL", recordUrl(record)],
    ["Files", record.files.enabled ? undefined : "none: metadata only"],
  ]);
  const sections = [
    facts,
    metadata.description ? [htmlToText(metadata.description)] : [],
    table(files.map(({ key, size }) => [formatSize(size), key])),
  ];
  return sections.filter((section) => section.length > 0).flatMap((section, i) => (i > 0 ? ["", ...section] : section));
}
