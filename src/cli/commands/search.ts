import type { SearchOptions } from "../../sdk/index.js";
import { gather, type ListFlags, listFlags, printList, recordBrief } from "../output/listing.js";
import { type Define, examples } from "../program.js";

type Flags = ListFlags & Pick<SearchOptions, "community" | "type" | "sort" | "allVersions"> & { query?: string };

export const define: Define = (command, context) => {
  listFlags(command, 20)
    .argument("[words...]", "words that must all occur; taken literally")
    .option("-q, --query <query>", "a query in the server's own syntax")
    .option("--community <slug>", "only in this community")
    .option("--type <type>", "only this resource type")
    .option("--sort <order>", "bestmatch, newest, oldest, or another of the server's orders")
    .option("--all-versions", "every version, not only the newest")
    .action(async (words: string[], { limit, all, query: q, ...filters }: Flags) => {
      const repo = await context.client();
      const query = { ...filters, q, text: words.join(" "), signal: context.signal };
      const records = await gather(context, { limit, all }, (size) => repo.records.search({ ...query, size }));
      printList(
        context,
        records.map(recordBrief),
        { ID: ({ id }) => id, DATE: ({ date }) => date, TYPE: ({ type }) => type, TITLE: ({ title }) => title },
        "No records match.",
      );
    });
  examples(
    command,
    "repo search tide gauge",
    "repo search --type dataset --sort newest --limit 5",
    `repo search --query 'metadata.creators.person_or_org.name:"Carberry, Josiah"'`,
  );
};
