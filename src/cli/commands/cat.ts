import { Option } from "commander";
import type { ZipListing } from "../../sdk/endpoints/zip-members.js";
import { count, formatSize } from "../../sdk/text.js";
import { totalSize } from "../../sdk/transfer/size.js";
import type { TakenVersion } from "../../sdk/transfer/types.js";
import type { Context } from "../context.js";
import { printContent, refuseJson } from "../output/content.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";
import { clientForReading, versionNote } from "../reading.js";

interface Flags {
  recordVersion?: string;
  member?: string;
  members?: boolean;
}

function printMembers({ out }: Context, listing: ZipListing): void {
  const { members, truncated } = listing;
  out.result(listing, table(members.map(({ key, size }) => [formatSize(size), key])));
  out.note(`${count(members.length, "member")}, ${formatSize(totalSize(members))}`);
  if (truncated) out.warn("The zip has more members than the server will list.");
}

export const define: Define = (command, context) => {
  command
    .argument("<record>", "an id, a DOI, a secret link, or the address of the record or of the file")
    .argument("[key]", "the file's name, unless the address has it or the record has only one")
    .option("--record-version <name>", "read from this version, such as 1.2 or latest")
    .option("--member <path>", "print this member of the zip")
    .addOption(new Option("--members", "list the members of the zip").conflicts("member"))
    .action(async (ref: string, key: string | undefined, { recordVersion, member, members }: Flags) => {
      if (!members) refuseJson(context);
      const { files } = await clientForReading(context, ref);
      const onVersion = (version: TakenVersion) => context.out.note(versionNote(version));
      const options = { version: recordVersion, onVersion, signal: context.signal };
      if (members) printMembers(context, await files.listZip(ref, key, options));
      else await printContent(context, await files.read(ref, key, { ...options, member }));
    });
  examples(command, "repo cat abcde-12345 stations.csv");
};
