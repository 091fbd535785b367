import { chmod, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { StateError, systemCode } from "../../errors.js";
import { shortRecord } from "../../metadata/write.js";
import { renameFile } from "../../state/replace.js";
import { PARTIAL_SUFFIX } from "../../transfer/sources/left-out.js";
import { FILES_FOLDER, MANIFEST_NAME, type Manifest, readManifest } from "../../transfer/sources/mirrored.js";
import { normalKey } from "../../wire/file-keys.js";
import { RecordSchema, type RepoRecord } from "../../wire/record.js";
import { type Details, DetailsSchema } from "./details.js";
import { portableBody } from "./portable.js";

const RECORD_FILE = "record.yaml";
const SERVER_JSON = "record.json";
const DETAILS_JSON = "details.json";
const EARLIER_FOLDER = "earlier";

const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** The folder of one mirrored record. Nothing in it is ever deleted: what is replaced moves to `earlier/TIME/`. */
export class RecordFolder {
  readonly files: string;
  readonly #earlier: string;

  constructor(
    readonly dir: string,
    private readonly server: string,
  ) {
    this.files = path.join(dir, FILES_FOLDER);
    this.#earlier = path.join(dir, EARLIER_FOLDER, new Date().toISOString().replaceAll(":", "-"));
  }

  /** Two servers can use one id, so another server's folder is refused. */
  async manifest(): Promise<Manifest | undefined> {
    const manifest = await readManifest(this.dir);
    if (!manifest || manifest.server === this.server) return manifest;
    throw new StateError("other_mirror", `${this.dir} holds a record of ${manifest.server}, not of ${this.server}.`, {
      hint: "Give each server a folder of its own.",
    });
  }

  /** The record as the last run saved it. */
  savedRecord(): Promise<RepoRecord | undefined> {
    return this.#readJson(SERVER_JSON, RecordSchema);
  }

  savedDetails(): Promise<Details | undefined> {
    return this.#readJson(DETAILS_JSON, DetailsSchema);
  }

  async hasRecordFile(): Promise<boolean> {
    return (await this.#read(RECORD_FILE)) !== undefined;
  }

  /** Makes the folder. A private one is closed to the machine's other users, and stays so, since it keeps its past. */
  async create({ isPrivate }: { isPrivate: boolean }): Promise<void> {
    await mkdir(this.dir, { recursive: true, mode: isPrivate ? 0o700 : undefined });
    if (isPrivate) await chmod(this.dir, 0o700);
    await mkdir(this.files, { recursive: true });
  }

  /** Notes which files the record has. Until it is `complete`, the folder cannot be deposited or restored. */
  async saveKeys(keys: string[], { complete }: { complete: boolean }): Promise<void> {
    const manifest: Manifest = { format: 1, server: this.server, keys, ...(!complete && { incomplete: true }) };
    await this.#write(MANIFEST_NAME, JSON.stringify(manifest));
  }

  /** The server's JSON is written last, because it is what tells the next run that the metadata is up to date. */
  async saveMetadata(record: RepoRecord, details: Details): Promise<void> {
    const { yaml } = await shortRecord(portableBody(record));
    await this.#replace(RECORD_FILE, yaml);
    await this.#replace(DETAILS_JSON, asJson(details));
    await this.#replace(SERVER_JSON, asJson(withoutSecrets(record)));
  }

  /** The files in one of the record's folders that have none of these keys. */
  async filesBesides(folder: string, keys: readonly string[]): Promise<string[]> {
    const root = path.join(this.dir, folder);
    const entries = await readdir(root, { recursive: true, withFileTypes: true }).catch(() => []);
    const known = new Set(keys.map(normalKey));
    return entries
      .filter((entry) => entry.isFile() && !entry.name.endsWith(PARTIAL_SUFFIX))
      .map((entry) => path.relative(root, path.join(entry.parentPath, entry.name)).split(path.sep).join("/"))
      .filter((name) => !known.has(normalKey(name)));
  }

  /** Moves a file out of the way. `name` is relative to the record's folder. */
  async setAside(name: string): Promise<void> {
    const destination = path.join(this.#earlier, name);
    await mkdir(path.dirname(destination), { recursive: true });
    await renameFile(path.join(this.dir, name), destination);
  }

  async #replace(name: string, text: string): Promise<void> {
    const before = await this.#read(name);
    if (before === text) return;
    if (before !== undefined) await this.setAside(name);
    await this.#write(name, text);
  }

  async #readJson<T>(name: string, schema: { parse(value: unknown): T }): Promise<T | undefined> {
    const text = await this.#read(name);
    try {
      return schema.parse(JSON.parse(text ?? ""));
    } catch {
      return undefined;
    }
  }

  #read(name: string): Promise<string | undefined> {
    return readFile(path.join(this.dir, name), "utf8").catch((error) => {
      if (systemCode(error) !== "ENOENT") throw error;
      return undefined;
    });
  }

  async #write(name: string, text: string): Promise<void> {
    const temporary = path.join(this.dir, `.${name}${PARTIAL_SUFFIX}`);
    await rm(temporary, { force: true });
    await writeFile(temporary, text, { flag: "wx" });
    await renameFile(temporary, path.join(this.dir, name));
  }
}

/** An owner's view of a record lists its secret links, which do not belong in a backup that may be passed on. */
function withoutSecrets(record: RepoRecord): RepoRecord {
  const { access } = record.parent;
  return { ...record, parent: { ...record.parent, access: access && { ...access, links: undefined } } };
}
