import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { openPromise } from "yauzl";
import { throwIfAborted } from "../errors.js";
import { unsafeKey } from "../transfer/download/paths.js";
import { membersOf, type ReadableMember, unreadableZip, withCheckedCrc, ZIP_OPTIONS } from "../transfer/zip-reader.js";
import { assertSafePaths } from "./lock-file.js";
import type { Placing } from "./place.js";

/** Even an empty file takes about this much of a disk. */
const BYTES_PER_FILE = 4096;

/** `data/scans.zip` is unpacked into `data/scans`. */
const folderOfZip = (file: string) => file.slice(0, -".zip".length);

interface Member extends ReadableMember {
  file: string;
  /** What is in its place now. */
  content?: string;
}

async function extractMember({ project, options, files, changedByUser }: Placing, member: Member, zip: string) {
  const { file, size, content } = member;
  const hash = createHash("sha256");
  async function* chunks() {
    for await (const chunk of withCheckedCrc(member, member.chunks())) {
      throwIfAborted(options.signal);
      hash.update(chunk);
      yield chunk;
    }
  }
  let sha256 = "";
  const wasWritten = await project.write(file, async (temporary) => {
    await writeFile(temporary, chunks(), { flag: "wx" });
    sha256 = hash.digest("hex");
    return sha256 !== content && project.mayReplace(file, content);
  });
  if (!wasWritten && sha256 !== content) return void changedByUser.push(file);
  await project.remember(file, sha256, { zip, wasWritten });
  files.push({ path: file, size, action: wasWritten ? "extracted" : "kept" });
}

/** Unpacks a pinned zip that is in its place. All of its names and sizes are checked before anything is written. */
export async function extractZip(placing: Placing, zipFile: string, sha256: string): Promise<void> {
  const { project, files, wanted } = placing;
  const zip = await openPromise(path.join(project.root, zipFile), ZIP_OPTIONS).catch((error) => {
    throw unreadableZip(zipFile, error);
  });
  try {
    const members = (await membersOf(zip, zipFile)).map(
      (member): Member => ({
        ...member,
        file: `${folderOfZip(zipFile)}/${member.key.replace(/^(\.\/)+/, "")}`,
      }),
    );
    const link = members.find(({ isLink }) => isLink);
    if (link) throw unsafeKey(link.file, "is a link");
    assertSafePaths([...wanted, ...members.map(({ file }) => file)], project.lockFile);
    const toWrite: Member[] = [];
    for (const member of members) {
      const { file, size } = member;
      wanted.add(file);
      const [content, known] = [await project.contentOf(file), project.known(file)];
      if (known?.zip !== sha256 || known.sha256 !== content) toWrite.push({ ...member, content });
      else {
        await project.remember(file, known.sha256, { zip: sha256 });
        files.push({ path: file, size, action: "kept" });
      }
    }
    await project.assertRoomFor(toWrite.reduce((sum, { size }) => sum + Math.max(size, BYTES_PER_FILE), 0));
    for (const member of toWrite) await extractMember(placing, member, sha256);
  } finally {
    zip.close();
  }
}
