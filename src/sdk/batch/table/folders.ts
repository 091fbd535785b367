import { readdir } from "node:fs/promises";
import path from "node:path";
import { findRecordFiles } from "../../metadata/read.js";
import { MAX_ROWS, type Table, type TableRow, tooManyRows } from "./types.js";

/** One row for each folder. A single folder with no record file of its own stands for the folders inside it. */
export async function readFolders(given: readonly string[]): Promise<Table> {
  const [only] = given;
  const holdsTheFolders = given.length === 1 && only !== undefined && (await findRecordFiles([only])).length === 0;
  const inside = holdsTheFolders ? await foldersIn(only) : [];
  const folders = inside.length > 0 ? inside : given;
  if (folders.length > MAX_ROWS) throw tooManyRows("The list of folders");

  const parent = commonParent(folders);
  const rows: TableRow[] = [];
  for (const folder of folders) {
    const [recordFile] = await findRecordFiles([folder]);
    const place = { file: recordFile ?? folder };
    const message = "This folder has no record file, such as record.yaml.";
    rows.push({
      number: rows.length + 1,
      paths: [path.relative(parent, folder).split(path.sep).join("/")],
      source: recordFile ?? {},
      isNew: false,
      place,
      problems: recordFile ? [] : [{ field: "", message, severity: "error", ...place }],
    });
  }
  return { folder: path.relative(".", parent) || ".", name: "batch", rows, warnings: [] };
}

async function foldersIn(parent: string): Promise<string[]> {
  const entries = await readdir(parent, { withFileTypes: true });
  return entries
    .filter((entry) => !entry.isFile() && !entry.name.startsWith("."))
    .map(({ name }) => path.join(parent, name))
    .sort();
}

function commonParent(folders: readonly string[]): string {
  const [first = ".", ...others] = folders.map((folder) => path.dirname(path.resolve(folder)));
  let parent = first;
  const isOutside = (folder: string) => path.relative(parent, folder).split(path.sep)[0] === "..";
  while (others.some(isOutside)) parent = path.dirname(parent);
  return parent;
}
