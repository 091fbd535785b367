import { assignmentsOf } from "../../sdk/metadata/list-edits.js";
import { recordUrl } from "../../sdk/rules/record-details.js";
import { count } from "../../sdk/text.js";
import { type MetaFlags, metaFlags } from "../flags/meta.js";
import { printList, recordBrief } from "../output/listing.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  const { signal, out } = context;

  const start = metaFlags(command.command("new"))
    .description("start the next version as a draft, with the files of the last one")
    .argument("<record>", `${RECORD_ARGUMENT}, in any version`)
    .option("--no-files", "start without the last version's files")
    .option("--open-access", "allow --meta or --set to open what the last version restricts")
    .action(async (ref: string, flags: MetaFlags & { files: boolean; openAccess?: boolean }) => {
      const { files, openAccess, meta = [] } = flags;
      const set = assignmentsOf(flags);
      const repo = await context.client(ref);
      const named = await repo.records.current(ref, { signal });
      const hasPublishedVersion = named.is_published || named.status === "new_version_draft";
      const latest = hasPublishedVersion ? await repo.records.get(named.parent.id, { signal }) : named;
      const existed = latest.is_published && latest.versions.is_latest_draft === false;
      let draft = await repo.versions.create(latest, { importFiles: files, signal });
      const holds = `It has ${count(draft.files.count ?? 0, "file")}.`;
      out.note(
        existed
          ? `The next version was started before, as draft ${draft.id}. ${holds}`
          : `Started draft ${draft.id}. ${holds}`,
      );
      if (meta.length + set.length > 0) draft = await repo.drafts.update(draft, meta, { set, openAccess, signal });
      out.note(`Nothing is public until \`repo publish ${draft.id}\`. ${recordUrl(draft)}`);
      out.result(
        {
          ...recordBrief(draft),
          outcome: existed ? "existing" : "created",
          files: Object.keys(draft.files.entries ?? {}),
        },
        draft.id,
      );
    });
  examples(start, "repo version new abcde-12345", "repo version new abcde-12345 --set version=2.0 --no-files");

  const list = command
    .command("ls")
    .description("list the published versions, newest first")
    .argument("<record>", `${RECORD_ARGUMENT}, in any version`)
    .action(async (ref: string) => {
      const repo = await context.client(ref);
      const versions = await repo.versions.list(ref, { signal });
      printList(
        context,
        versions.map((record) => ({ index: record.versions.index, ...recordBrief(record) })),
        {
          N: ({ index }) => index,
          ID: ({ id }) => id,
          VERSION: ({ version }) => version,
          DATE: ({ date }) => date,
          DOI: ({ doi }) => doi,
        },
        "No version is published. One takes a second or two to show here.",
      );
    });
  examples(list, "repo version ls abcde-12345");
  examples(command, "repo version new abcde-12345 --set version=2.0", "repo version ls abcde-12345");
};
