import { readFile, realpath } from "node:fs/promises";
import path from "node:path";
import { depositInspected } from "../deposit/attempt.js";
import { inspect } from "../deposit/inspect/intent.js";
import { InputError, StateError } from "../errors.js";
import { filesNamed } from "../metadata/folder/files-named.js";
import { findRecordFiles } from "../metadata/read.js";
import { today } from "../metadata/values/dates.js";
import { editYaml } from "../metadata/write/edit-yaml.js";
import { replaceFile } from "../metadata/write/record-file.js";
import type { WritingSession } from "../session.js";
import { assignmentsFor, placeInRepository } from "./release.js";
import { topOfRepository } from "./tags.js";
import type { PreparedRelease, PrepareReleaseOptions } from "./types.js";

async function writeFields(file: string, fields: Record<string, string>, { dryRun = false } = {}): Promise<void> {
  const original = await readFile(file, "utf8");
  const edits = Object.entries(fields).map(([key, value]) => ({ path: [key], value }));
  const edited = editYaml(original.replaceAll("\r\n", "\n"), edits);
  if (!dryRun) await replaceFile(file, original.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited);
}

/** Reserves a coming version's DOI, and writes it into `CITATION.cff` with the version and today's date. */
export async function prepareRelease(
  session: WritingSession,
  version: string,
  options: PrepareReleaseOptions,
): Promise<PreparedRelease> {
  const dir = await realpath(options.dir ?? ".");
  const top = await topOfRepository(dir, options);
  const folders = [dir, top].map((folder) => path.relative(".", folder) || ".");
  const [file] = (await Promise.all(folders.map((folder) => filesNamed(folder, ["CITATION.cff"])))).flat();
  if (file === undefined) {
    throw new InputError("no_such_path", "This repository has no CITATION.cff to write the DOI into.", {
      hint: "Add one, as https://citation-file-format.github.io describes.",
    });
  }
  const fields = { version, "date-released": today() };
  await writeFields(file, fields, { dryRun: true });

  const meta = options.meta ?? (await findRecordFiles(folders));
  const set = [`date=${fields["date-released"]}`, ...assignmentsFor(session, version, options)];
  const intent = await inspect(session, { ...options, meta, set, reserveDoi: true, publish: false, submit: false });
  placeInRepository(intent, top);
  intent.completeInput = (input, { published }) => {
    if (!published) return input;
    throw new StateError("version_exists", `Version ${version} is already published as ${published.id}.`, {
      hint: "Name the version that you are about to tag.",
    });
  };
  const result = await depositInspected(session, intent, options);
  if (!options.dryRun && result.doi) await writeFields(file, { doi: result.doi, ...fields });
  return { ...result, file };
}
