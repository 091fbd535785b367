import { realpath } from "node:fs/promises";
import { InputError } from "../../errors.js";
import { assertTakesRecordId } from "../../metadata/write.js";
import type { Target } from "../plan/target.js";
import type { Intent } from "./intent.js";

/** The record file that is to get the record's id. */
export interface IdFile {
  path: string;
  /** Set if the file is itself deposited, as when it lies in the data folder. It reads the input again, with the id. */
  inspectAgain?(id: string): Promise<Intent>;
}

/** The file that gets the record's id. Later files are laid over earlier ones, so it is the last that can take it. */
export async function recordFileFor(metaFiles: readonly string[]): Promise<string> {
  let firstRefusal: unknown;
  for (const file of metaFiles.toReversed()) {
    try {
      await assertTakesRecordId(file);
      return file;
    } catch (error) {
      if (!(error instanceof InputError && error.code === "foreign_format")) throw error;
      firstRefusal ??= error;
    }
  }
  throw (
    firstRefusal ??
    new InputError("usage", "There is no record file to write the id into.", {
      hint: "Give a file's path as `meta`.",
      params: { situation: "no_file_for_id" },
    })
  );
}

export async function isAmongFiles(file: string, files: Intent["files"]): Promise<boolean> {
  const realPath = await realpath(file);
  return files.some(({ sources }) => sources.some(({ path }) => path === realPath));
}

/** Writing the id changes the file. A published copy of that file would then differ, and call for a new version. */
export function assertIdWritable({ idFile }: Intent, { kind }: Target): void {
  const filesArePublished = kind === "published" || kind === "correction";
  if (!filesArePublished || !idFile?.inspectAgain) return;
  const message = `${idFile.path} is one of the published files, so writing the id into it would change the data.`;
  throw new InputError("usage", message, { hint: "Write the id when you deposit the next version." });
}
