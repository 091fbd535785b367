import { InputError } from "../errors.js";
import { assertTakesRecordId, writeRecordId } from "../metadata/index.js";
import type { Session } from "../session.js";
import { type Intent, metaFilesOf, realPaths } from "./intent.js";
import type { Target } from "./target.js";
import type { DepositOptions } from "./types.js";

/** The file that gets the record's id. Later files are laid over earlier ones, so it is the last that can take it. */
export async function recordFileFor(options: DepositOptions): Promise<string> {
  let firstRefusal: unknown;
  for (const file of metaFilesOf(options).reverse()) {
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

/** Whether the record file is itself deposited, as when it lies in the data folder. */
export async function isAmongFiles(file: string, { files }: Intent): Promise<boolean> {
  const [realPath] = await realPaths([file]);
  return files.some(({ sources }) => sources.some(({ path }) => path === realPath));
}

/** Writing the id changes the file. A published copy of that file would then differ, and call for a new version. */
export async function assertIdWritable(file: string, intent: Intent, { kind }: Target): Promise<void> {
  const filesArePublished = kind === "published" || kind === "correction";
  if (!filesArePublished || !(await isAmongFiles(file, intent))) return;
  throw new InputError(
    "usage",
    `${file} is one of the published files, so writing the id into it would change the data.`,
    {
      hint: "Write the id when you deposit the next version.",
    },
  );
}

export async function writeId(session: Session, file: string, id: string): Promise<void> {
  await writeRecordId(file, id);
  session.notify({ code: "id_written", message: `Wrote "record: ${id}" into ${file}.`, params: { id, file } });
}
