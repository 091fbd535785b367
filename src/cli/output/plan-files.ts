import type { DepositFile } from "../../sdk/deposit/types.js";
import { groupBy } from "../../sdk/group-by.js";
import { count, formatSize, plainLine } from "../../sdk/text.js";
import { totalSize } from "../../sdk/transfer/size.js";
import type { Archive } from "../../sdk/transfer/sources/open.js";

/** A list of more files than this is summed up by folder. */
const MAX_FILES_LISTED = 20;

type Listed = { key: string; size: number };

const VERBS: Record<DepositFile["action"], string> = { uploaded: "upload", removed: "remove", kept: "keep" };

const fileLine = ({ key, size }: Listed) => `${plainLine(key)} (${formatSize(size)})`;
const groupLine = (name: string, files: Listed[]) =>
  `${plainLine(name)} (${count(files.length, "file")}, ${formatSize(totalSize(files))})`;

/** The files one by one. If they are many, each folder at the top gets one line, and only `showsAll` lists them. */
function listOf(files: Listed[], showsAll: boolean): string[] {
  if (showsAll || files.length <= MAX_FILES_LISTED) return files.map(fileLine);
  const byFolder = groupBy(files, ({ key }) => key.slice(0, key.indexOf("/") + 1));
  return [...byFolder].flatMap(([folder, held]) => {
    if (folder !== "") return groupLine(folder, held);
    return held.length <= MAX_FILES_LISTED ? held.map(fileLine) : groupLine("outside any folder", held);
  });
}

/** What happens to each file of a plan, and what each of its zips holds. */
export function fileLines(plan: { files: DepositFile[]; archives: Archive[] }, showsAll = false): string[] {
  const byAction = groupBy(plan.files, ({ action }) => action);
  const packed = plan.archives.map(({ key, members }) => ({ key, members: [...members] }));
  const isSummedUp = [...byAction.values(), ...packed.map(({ members }) => members)].some(
    ({ length }) => length > MAX_FILES_LISTED,
  );
  return [
    ...[...byAction].flatMap(([action, files]) =>
      listOf(files, showsAll).map((line) => `${VERBS[action].padEnd(6)}  ${line}`),
    ),
    ...packed.flatMap(({ key, members }) => [
      `${plainLine(key)} holds:`,
      ...listOf(members, showsAll).map((line) => `  ${line}`),
    ]),
    ...(isSummedUp && !showsAll ? ["--verbose lists every file."] : []),
  ];
}
