import { ReadStream } from "node:fs";
import { Readable } from "node:stream";
import { option } from "../../advice.js";
import { InputError } from "../../errors.js";
import type { CallOptions, Session } from "../../session.js";
import { listSome } from "../../text.js";
import { assertCounts } from "../size.js";
import { fileOfBlob, fileOfBytes } from "./data.js";
import { assertNoFindings, contentInspector, type Finding, MAX_INSPECTED_BYTES } from "./findings.js";
import { type ParsedInput, type PathInput, parseInputs } from "./inputs.js";
import { assertKeysUsable, assertSendable, distinctFiles, recordFiles } from "./keys.js";
import { filesUnder, noFiles, noticeOfOmission, type ScannedPath, walkRoot } from "./scan.js";
import { assertUnchanged } from "./source.js";
import { bytesOfStream, Spool } from "./spool.js";
import type { FileInput, LocalFile, ScanOptions, WalkOptions } from "./types.js";

export interface Archive {
  key: string;
  members: Iterable<{ key: string; size: number }>;
}

/** The files of some inputs, ready to be read. */
export interface OpenSources {
  /** In key order, and checked for all that the server would refuse, except for its quota. */
  files: LocalFile[];
  /** The zips that were packed from folders, whether or not they are then split into pieces. */
  archives: Archive[];
  /** The keys that the record files in use would have had, if they had not been left out. */
  recordFileKeys: string[];
  /** The files of the folders as they would be with those record files. */
  withRecordFiles(): Promise<LocalFile[]>;
  /**
   * Scans the folders again. It throws `file_changed` if a file was changed or removed since they were opened, and
   * `files_added` if they now hold one more. It makes no request.
   */
  assertCurrent(options?: CallOptions): Promise<void>;
  /** Removes the temporary copies. The files cannot be read afterwards. */
  close(): Promise<void>;
}

type ContentInput = Exclude<ParsedInput, PathInput>;

/** A program that fails before its first byte leaves an empty pipe, which looks just like an empty file. */
function emptyStream(key: string): InputError {
  return new InputError("empty_stream", `The pipe or stream for ${key} ended without a single byte.`, {
    hint: "Check the program that writes to it. If an empty file is meant, upload one from the disk.",
    params: { key },
  });
}

async function openContent(session: Session, input: ContentInput, spool: Spool, { signal, skipEmpty }: ScanOptions) {
  switch (input.kind) {
    case "bytes":
      return fileOfBytes(input.key, input.bytes);
    case "blob":
      return fileOfBlob(input.key, input.blob);
    case "stream": {
      const file = await spool.store(input.key, bytesOfStream(input.key, input.stream, signal));
      const isFromNamedFile = input.stream instanceof ReadStream && Boolean(input.stream.path);
      if (file.size === 0 && !skipEmpty && !isFromNamedFile) throw emptyStream(input.key);
      return file;
    }
    case "url": {
      const { UrlSource } = await import("./url.js");
      return new UrlSource(session, input, signal).open(spool);
    }
  }
}

/** Content that is not on disk is inspected too, unless that would mean fetching it a second time. */
async function inspectData(session: Session, file: LocalFile, { exclude = [] }: ScanOptions): Promise<Finding[]> {
  if (file.remote || file.size > MAX_INSPECTED_BYTES || exclude.includes(`!${file.key}`)) return [];
  const chunks: Buffer[] = [];
  for await (const chunk of file.read(0, file.size)) chunks.push(Buffer.from(chunk));
  const finding = await contentInspector(session)(file.key, Buffer.concat(chunks));
  return finding ? [finding] : [];
}

async function keysAddedTo(session: Session, { root, found }: ScannedPath, options: WalkOptions): Promise<string[]> {
  const added: string[] = [];
  let nextRow = 0;
  let allKeys: Set<string> | undefined;
  const take = (key: string) => {
    // An unchanged folder lists its files in the same order as before, and then no set of all keys is needed.
    if (nextRow < found.length && key === found.keyOf(nextRow)) {
      nextRow++;
      return;
    }
    allKeys ??= new Set(found.map((file) => file.key));
    if (!allKeys.has(key)) added.push(key);
  };
  await walkRoot(session, root, options, { take });
  return added;
}

async function assertNothingAdded(
  session: Session,
  scanned: readonly ScannedPath[],
  options: WalkOptions,
): Promise<void> {
  for (const each of scanned) {
    const { input } = each;
    const added = await keysAddedTo(session, each, options);
    if (added.length === 0) continue;
    const names = listSome(added.sort());
    throw new InputError("files_added", `${input.path} has gained ${names} since this run began.`, {
      hint: `Run it again to include what is new, or leave that out with ${option("exclude")}.`,
      params: { path: input.path, names },
    });
  }
}

/** Opens paths, URLs and data alike. Close the result in a `finally`, or use `withSources`. */
export async function openSources(
  session: Session,
  inputs: readonly FileInput[],
  options: WalkOptions = {},
): Promise<OpenSources> {
  const parsed = parseInputs(inputs);
  const contents = parsed.filter((input) => input.kind !== "path");
  const spool = new Spool(session.profile.maxStorage);
  try {
    assertCounts({ split: options.split });
    const scanned: ScannedPath[] = [];
    let wholes: LocalFile[] = [];
    for (const input of parsed.filter((input) => input.kind === "path")) {
      const each = await filesUnder(session, input, options);
      scanned.push(each);
      wholes = wholes.concat(each.files);
    }
    const findings: Finding[][] = [];
    for (const each of scanned) findings.push(await each.inspect());
    assertNoFindings(findings.flat());
    // A stream can take hours to read, so its name is checked first.
    const named = contents.filter((input) => !(input.kind === "url" && input.isNameless));
    assertKeysUsable(named);
    if (named.length > 0) {
      distinctFiles([...wholes, ...named.map(({ key }, index) => ({ key, path: `input ${index + 1}` }))]);
    }
    for (const input of contents) {
      const file = await openContent(session, input, spool, options);
      if (file.size === 0 && options.skipEmpty) session.notify(noticeOfOmission("empty", [file.key]));
      else wholes.push(file);
      assertNoFindings(await inspectData(session, file, options));
    }
    if (parsed.length > 0 && wholes.length === 0) {
      throw noFiles(parsed.map((input) => (input.kind === "path" ? input.path : input.key)));
    }
    const files = recordFiles(wholes, options.split);
    assertSendable(session, files);
    return {
      files,
      archives: wholes.flatMap(({ key, members }) => (members ? { key, members } : [])),
      recordFileKeys: scanned.flatMap((each) => each.recordFileKeys),
      async withRecordFiles() {
        const [quiet, keepingAll] = [
          { ...session, notify() {} },
          { ...options, recordFiles: [] },
        ];
        const again = await Promise.all(scanned.map(({ input }) => filesUnder(quiet, input, keepingAll)));
        return recordFiles(
          again.flatMap((each) => each.files),
          options.split,
        );
      },
      async assertCurrent({ signal } = {}) {
        await assertUnchanged(files, { signal });
        await assertNothingAdded(session, scanned, { ...options, signal });
      },
      close: () => spool.close(),
    };
  } catch (error) {
    await spool.close();
    for (const input of contents)
      if (input.kind === "stream" && input.stream instanceof Readable) input.stream.destroy();
    throw error;
  }
}

/** Runs `work` on the files of these inputs, and removes the temporary copies however it ends. */
export async function withSources<T>(
  session: Session,
  inputs: readonly FileInput[],
  options: ScanOptions,
  work: (files: LocalFile[], sources: OpenSources) => Promise<T>,
): Promise<T> {
  const sources = await openSources(session, inputs, options);
  try {
    return await work(sources.files, sources);
  } finally {
    await sources.close();
  }
}
