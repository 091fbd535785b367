import { Option } from "commander";
import { type MineOptions, STATUS_FILTERS } from "../../sdk/index.js";
import { gather, type ListFlags, listFlags, printList, recordBrief } from "../output/listing.js";
import { type Define, examples } from "../program.js";

type Flags = ListFlags & Pick<MineOptions, "status" | "type" | "shared" | "allVersions">;

export const define: Define = (command, context) => {
  listFlags(command)
    .argument("[words...]", "only those that have all these words")
    .addOption(new Option("-s, --status <status>", "only those with this status").choices(STATUS_FILTERS))
    .option("--type <type>", "only this resource type")
    .option("--shared", "only those that others shared with you")
    .option("--all-versions", "every version, not only the newest")
    .action(async (words: string[], { limit, ...filters }: Flags) => {
      const repo = await context.client();
      const query = { ...filters, text: words.join(" "), signal: context.signal };
      const records = await gather(context, { limit }, (size) => repo.records.mine({ ...query, size }));
      printList(
        context,
        records.map(recordBrief),
        {
          ID: ({ id }) => id,
          STATUS: ({ status, is_draft }) => (status === "published" && is_draft ? "published+draft" : status),
          UPDATED: ({ updated }) => updated.slice(0, 10),
          VERSION: ({ version }) => version,
          TITLE: ({ title }) => title,
        },
        "No records. A change takes a second or two to show here.",
      );
    });
  examples(command, "repo ls", "repo ls --status in_review", "repo ls tide gauge --json");
};
