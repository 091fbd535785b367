import { realpath } from "node:fs/promises";
import { option } from "../../advice.js";
import { InputError } from "../../errors.js";
import { assertTakesRecordId } from "../../metadata/write.js";
import type { LocalFile } from "../../transfer/sources/types.js";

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
      hint: `Name one with ${option("meta")}, or drop ${option("writeId")}.`,
    })
  );
}

export async function isAmongFiles(file: string, files: readonly LocalFile[]): Promise<boolean> {
  const realPath = await realpath(file);
  return files.some(({ sources }) => sources.some(({ path }) => path === realPath));
}
