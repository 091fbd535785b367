import type { SearchOptions } from "../../sdk/endpoints/records.js";
import { collectWords, gather, type ListFlags, listFlags, notEmpty } from "../output/listing.js";
import { recordListing } from "../output/record-columns.js";
import { printReport, type ReportFlags, reportFlags } from "../output/record-report.js";
import { type Define, examples } from "../program.js";

type Filters = Pick<SearchOptions, "community" | "type" | "sort" | "allVersions">;
type Flags = ListFlags & ReportFlags & Filters & { query?: string };

const LISTING = recordListing(["id", "date", "type", "title"]);

export const define: Define = (command, context) => {
  listFlags(command, 20)
    .argument("[words...]", "words that must all occur; taken literally", collectWords)
    .option("-q, --query <query>", "a query in the server's own syntax", notEmpty)
    .option("--community <slug>", "only in this community", notEmpty)
    .option("--type <type>", "only this resource type", notEmpty)
    .option("--sort <order>", "bestmatch, newest, oldest, or another of the server's orders")
    .option("--all-versions", "every version, not only the newest");
  reportFlags(command, LISTING).action(async (words: string[] = [], flags: Flags) => {
    const { query: q, community, type, sort, allVersions, since, until } = flags;
    const repo = await context.client();
    const query = {
      q,
      community,
      type,
      sort,
      allVersions,
      since,
      until,
      text: words.join(" "),
      signal: context.signal,
    };
    const records = await gather(context, flags, (size) => repo.records.search({ ...query, size }));
    await printReport(context, repo, records, { listing: LISTING, flags, whenEmpty: "No records match." });
  });
  examples(
    command,
    "repo search tide gauge",
    "repo search --type dataset --sort newest --limit 5",
    "repo search --community open-science --all --format csv",
    `repo search --query 'metadata.creators.person_or_org.name:"Carberry, Josiah"'`,
  );
};
