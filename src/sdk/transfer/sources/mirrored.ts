import { readFile, realpath } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { InputError } from "../../errors.js";

// The folder of a mirrored record holds its metadata, a manifest, and the record's files in a folder of their own.

export const MANIFEST_NAME = ".repo-mirror.json";
export const FILES_FOLDER = "files";

const ManifestSchema = z.object({
  format: z.literal(1),
  server: z.string(),
  /** The keys of the record's files. */
  keys: z.array(z.string()),
  /** True while files are still to be fetched. */
  incomplete: z.boolean().optional(),
});

export type Manifest = z.infer<typeof ManifestSchema>;

/** It is `undefined` if the folder is not a mirrored record's. */
export async function readManifest(folder: string): Promise<Manifest | undefined> {
  try {
    return ManifestSchema.parse(JSON.parse(await readFile(path.join(folder, MANIFEST_NAME), "utf8")));
  } catch {
    return undefined;
  }
}

export function incompleteMirror(folder: string, missing: string): InputError {
  return new InputError("mirror_incomplete", `The mirror in ${folder} lacks ${missing}.`, {
    hint: "Run the mirror again, with its files, until it ends with no failure.",
  });
}

/** Where the files are and what they are called, if `folder` is a mirrored record's, or the folder of its files. */
export async function mirroredFilesAt(folder: string): Promise<{ folder: string; keys: string[] } | undefined> {
  const own = await readManifest(folder);
  const manifest =
    own ?? (path.basename(folder) === FILES_FOLDER ? await readManifest(path.dirname(folder)) : undefined);
  if (!manifest) return undefined;
  if (manifest.incomplete) throw incompleteMirror(folder, "some of its files");
  const files = own ? path.join(folder, FILES_FOLDER) : folder;
  // Downloads make no links, so a link here is not a mirror's own doing and is not followed.
  const isLink = (await realpath(files).catch(() => files)) !== files;
  return isLink ? undefined : { folder: files, keys: manifest.keys };
}
