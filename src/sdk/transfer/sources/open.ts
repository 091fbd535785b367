import { Readable } from "node:stream";
import { InputError } from "../../errors.js";
import type { CallOptions, Session } from "../../session.js";
import { listSome } from "../../text.js";
import { assertCounts } from "../size.js";
import { fileOfBlob, fileOfBytes } from "./data.js";
import type { FileTable } from "./file-table.js";
import { type ParsedInput, type PathInput, parseInputs } from "./inputs.js";
import { assertKeysUsable, assertSendable, distinctFiles, recordFiles } from "./keys.js";
import { filesUnder, noFiles, noticeOfOmission, type Root, walkRoot } from "./scan.js";
import { assertUnchanged } from "./source.js";
import { bytesOfStream, Spool } from "./spool.js";
import type { FileInput, LocalFile, ScanOptions } from "./types.js";

/** The files of some inputs, ready to be read. */
export interface OpenSources {
  /** In key order, and checked for all that the server would refuse, except for its quota. */
  files: LocalFile[];
  /**
   * Scans the folders again. It throws `file_changed` if a file was changed or removed since they were opened, and
   * `files_added` if they now hold one more. It makes no request.
   */
  assertCurrent(options?: CallOptions): Promise<void>;
  /** Removes the temporary copies. The files cannot be read afterwards. */
  close(): Promise<void>;
}

interface ScannedPath {
  input: PathInput;
  root: Root;
  found: FileTable;
}

type ContentInput = Exclude<ParsedInput, PathInput>;

async function openContent(session: Session, input: ContentInput, spool: Spool, { signal }: CallOptions) {
  switch (input.kind) {
    case "bytes":
      return fileOfBytes(input.key, input.bytes);
    case "blob":
      return fileOfBlob(input.key, input.blob);
    case "stream":
      return spool.store(input.key, bytesOfStream(input.key, input.stream, signal));
    case "url": {
      const { UrlSource } = await import("./url.js");
      return new UrlSource(session, input.key, input.url, signal).open(spool);
    }
  }
}

async function keysAddedTo({ root, found }: ScannedPath, options: ScanOptions): Promise<string[]> {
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
  await walkRoot(root, options, { take, omit() {} });
  return added;
}

async function assertNothingAdded(scanned: readonly ScannedPath[], options: ScanOptions): Promise<void> {
  for (const each of scanned) {
    const { input } = each;
    const added = await keysAddedTo(each, options);
    if (added.length === 0) continue;
    const names = listSome(added.sort());
    throw new InputError("files_added", `${input.path} has gained ${names} since this run began.`, {
      hint: "Run it again to include what is new, or leave that out with `exclude`.",
      params: { path: input.path, names },
    });
  }
}

/** Opens paths, URLs and data alike. Close the result in a `finally`, or use `withSources`. */
export async function openSources(
  session: Session,
  inputs: readonly FileInput[],
  options: ScanOptions = {},
): Promise<OpenSources> {
  const parsed = parseInputs(inputs);
  const contents = parsed.filter((input) => input.kind !== "path");
  const spool = new Spool(session.profile.maxStorage);
  try {
    assertCounts({ split: options.split });
    const scanned: ScannedPath[] = [];
    let wholes: LocalFile[] = [];
    for (const input of parsed.filter((input) => input.kind === "path")) {
      const { root, found, files } = await filesUnder(session, input, options);
      scanned.push({ input, root, found });
      wholes = wholes.concat(files);
    }
    // A stream can take hours to read, so its name is checked first.
    assertKeysUsable(contents);
    if (contents.length > 0) {
      distinctFiles([...wholes, ...contents.map(({ key }, index) => ({ key, path: `input ${index + 1}` }))]);
    }
    for (const input of contents) {
      const file = await openContent(session, input, spool, options);
      if (file.size === 0 && options.skipEmpty) session.notify(noticeOfOmission("empty", [file.key]));
      else wholes.push(file);
    }
    if (parsed.length > 0 && wholes.length === 0) {
      throw noFiles(parsed.map((input) => (input.kind === "path" ? input.path : input.key)));
    }
    const files = recordFiles(wholes, options.split);
    assertSendable(session, files);
    return {
      files,
      async assertCurrent({ signal } = {}) {
        await assertUnchanged(files, { signal });
        await assertNothingAdded(scanned, { ...options, signal });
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
