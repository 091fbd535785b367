import type { RepoClient } from "../../sdk/client.js";
import { AuthError, NotFoundError } from "../../sdk/errors.js";
import { doiOf, recordUrl } from "../../sdk/rules/record-details.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import { recordPage } from "../output/record-page.js";
import { RECORD_ARGUMENT, recordResult } from "../output/record-text.js";
import { type Define, examples } from "../program.js";
import { clientForReading } from "../reading.js";

export const define: Define = (command, context) => {
  const { signal } = context;
  command
    .argument("<record>", RECORD_ARGUMENT)
    .option("--published", "show what is published, even where you have a draft of a correction")
    .action(async (ref: string, { published }: { published?: boolean }) => {
      const repo = await clientForReading(context, ref);
      const record = await repo.records[published ? "get" : "current"](ref, { signal });
      const newest = await newerVersion(repo, record, signal);
      const newer_version = newest && {
        id: newest.id,
        version: newest.metadata.version ?? null,
        doi: doiOf(newest) ?? null,
        url: recordUrl(newest),
      };
      context.out.result({ ...recordResult(record).data, newer_version }, recordPage(record, newest));
    });
  examples(command, "repo show abcde-12345", "repo show abcde-12345 --json");
};

/** The newest version, where the record is an earlier one and the user may see the newest. */
async function newerVersion(repo: RepoClient, record: RepoRecord, signal: AbortSignal) {
  if (!record.is_published || record.versions.is_latest !== false) return undefined;
  try {
    const newest = await repo.records.get(record.parent.id, { signal });
    return newest.id === record.id ? undefined : newest;
  } catch (error) {
    if (error instanceof AuthError || error instanceof NotFoundError) return undefined;
    throw error;
  }
}
