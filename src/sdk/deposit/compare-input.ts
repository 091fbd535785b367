import type { Session } from "../session.js";
import type { FileComparison, ProgressOptions } from "../transfer/types.js";
import { compareFiles } from "../transfer/verify/compare.js";
import { normalKey } from "../wire/file-keys.js";
import type { RepoRecord } from "../wire/record.js";
import type { Intent } from "./inspect/intent.js";

export interface ComparedFile extends FileComparison {
  /** True for the server's copy of the record file in use. That it is left out here makes no difference to the data. */
  isRecordFile?: boolean;
}

/** Sets an input's files against a record's. A record that holds the record file, even in a zip, may keep it. */
export async function compareInput(
  session: Session,
  { files, sources }: Intent,
  record: RepoRecord,
  options: ProgressOptions,
): Promise<ComparedFile[]> {
  const compared = await compareFiles(session, files, record, options);
  const { recordFileKeys, archives } = sources;
  if (recordFileKeys.length === 0) return compared;
  const hasOtherContent = (some: FileComparison[]) => some.some(({ state }) => state === "changed");
  if (record.is_published && archives.length > 0 && hasOtherContent(compared)) {
    const withRecordFiles = await compareFiles(session, await sources.withRecordFiles(), record, options);
    if (!hasOtherContent(withRecordFiles)) return withRecordFiles;
  }
  const isRecordFile = ({ key, state }: FileComparison) => state === "extra" && recordFileKeys.includes(normalKey(key));
  return compared.map((file) => (isRecordFile(file) ? { ...file, isRecordFile: true } : file));
}
