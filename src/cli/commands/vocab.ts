import { LICENSE_TAGS, VOCABULARIES, type VocabularyEntry } from "../../sdk/endpoints/vocabularies.js";
import { gather, type ListFlags, listFlags, printList } from "../output/listing.js";
import { type Define, examples } from "../program.js";

/** What tells an entry from others with a like title. */
function label({ title, acronym, country, number, funder, scheme, affiliations }: VocabularyEntry): string {
  const details = [acronym, number, funder?.name, country, scheme, affiliations?.[0]?.name].filter(Boolean);
  return details.length > 0 ? `${title} (${details.join(", ")})` : title;
}

export const define: Define = (command, context) => {
  listFlags(command, 100)
    .argument("[kind]", Object.keys(VOCABULARIES).join(", "))
    .argument("[text...]", "the start of what you look for")
    .option("--tag <tag>", `only entries with this tag; for licences: ${LICENSE_TAGS.join(", ")}`)
    .option("--funder <id>", "only this funder's awards")
    .action(async (kind: string | undefined, words: string[], flags: ListFlags & { tag?: string; funder?: string }) => {
      if (kind === undefined) return context.out.result(Object.keys(VOCABULARIES), Object.keys(VOCABULARIES));
      const repo = await context.client();
      // The other reasons for a removal are the staff's.
      const tags = flags.tag ?? (kind === "removal-reasons" ? "deletion-request" : undefined);
      const query = { text: words.join(" "), tags, funder: flags.funder, signal: context.signal };
      const entries = await gather(context, flags, (size) => repo.vocabularies.search(kind, { ...query, size }));
      printList(context, entries, { ID: ({ id }) => id, TITLE: label }, "No entries match.");
    });
  examples(command, "repo vocab resource-types", "repo vocab licenses --tag data", "repo vocab languages germ");
};
