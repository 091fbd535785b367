import { statSync } from "node:fs";
import path from "node:path";
import { InputError } from "../../sdk/errors.js";
import { findRecordFiles, RECORD_FILE_NAMES } from "../../sdk/metadata/read.js";
import { type Define, examples } from "../program.js";

const RECORD_FILE = /\.(ya?ml|json)$/i;
const FOREIGN = RECORD_FILE_NAMES.filter((name) => !name.startsWith("record."));

/** The record file that `typed` names, which need not exist yet. A folder stands for the one in it. */
async function fileOf(typed: string): Promise<string | undefined> {
  const found = statSync(typed, { throwIfNoEntry: false });
  // A download may have left a folder that is named after the record's id.
  if (found?.isDirectory() && !/^([a-z\d]{5}-[a-z\d]{5}|\d+)$/.test(typed)) {
    const own = (await findRecordFiles([typed])).find((file) => /^record\./i.test(path.basename(file)));
    return own ?? path.join(typed, "record.yaml");
  }
  const address = /^(https?:\/\/|doi:|10\.\d{4,}\/)/i.test(typed);
  return found?.isFile() || (RECORD_FILE.test(typed) && !address) ? typed : undefined;
}

export const define: Define = (command, context) => {
  command
    .argument("[record]", "a record's id, DOI or URL, or a record file; with neither, the list of your records")
    .option("--new", "start a new draft")
    .option("--plain", "ask in lines of questions and answers, as for a screen reader")
    .action(async (typed: string | undefined, flags: { new?: boolean }) => {
      if (typed !== undefined && flags.new) {
        throw new InputError("usage", "--new starts a draft from nothing, so it takes no record.", {
          hint: "Keep one of the two.",
        });
      }
      const { openEditor, openHome } = await import("../interactive/screens.js");
      if (typed === undefined) return flags.new ? openEditor(context, { new: true }) : openHome(context);
      const file = await fileOf(typed);
      if (file !== undefined && FOREIGN.includes(path.basename(file))) {
        throw new InputError("foreign_format", `${file} can be read, but is never written.`, {
          hint: "`repo init` makes a record.yaml from it. Edit that.",
        });
      }
      await openEditor(context, file === undefined ? { record: typed } : { file });
    });
  examples(command, "repo edit --new --practice", "repo edit abcde-12345", "repo edit record.yaml");
};
