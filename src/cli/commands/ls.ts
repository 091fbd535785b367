import { Option } from "commander";
import { type MineOptions, STATUS_FILTERS } from "../../sdk/endpoints/records.js";
import { collectWords, gather, type ListFlags, listFlags, notEmpty } from "../output/listing.js";
import { recordListing } from "../output/record-columns.js";
import { printReport, type ReportFlags, reportFlags } from "../output/record-report.js";
import { type Define, examples } from "../program.js";

type Filters = Pick<MineOptions, "status" | "type" | "community" | "shared" | "allVersions">;
type Flags = ListFlags & ReportFlags & Filters & { query?: string };

const LISTING = recordListing(["id", "status", "updated", "version", "title"]);

export const define: Define = (command, context) => {
  listFlags(command)
    .argument("[words...]", "only those that have all these words", collectWords)
    .option("-q, --query <query>", "only those that match a query in the server's own syntax", notEmpty)
    .addOption(new Option("-s, --status <status>", "only those with this status").choices(STATUS_FILTERS))
    .option("--community <slug>", "only those in this community, or meant for it", notEmpty)
    .option("--type <type>", "only this resource type", notEmpty)
    .option("--shared", "only those that others shared with you")
    .option("--all-versions", "every version, not only the newest");
  reportFlags(command, LISTING).action(async (words: string[] = [], flags: Flags) => {
    const { limit, query: q, status, type, community, shared, allVersions, since, until } = flags;
    const repo = await context.client();
    const query = {
      q,
      status,
      type,
      community,
      shared,
      allVersions,
      since,
      until,
      text: words.join(" "),
      signal: context.signal,
    };
    const records = await gather(context, { limit }, (size) => repo.records.mine({ ...query, size }));
    await printReport(context, repo, records, {
      listing: LISTING,
      flags,
      whenEmpty: "No records. A change takes a second or two to show here.",
    });
  });
  examples(
    command,
    "repo ls",
    "repo ls --status in_review",
    "repo ls tide gauge --json",
    "repo ls --community open-science --format csv --columns doi,title,creators,views,downloads",
    "repo ls --query 'metadata.funding.award.number:101000001' --ids",
  );
};
