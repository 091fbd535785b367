import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { StateError, systemCode } from "../../errors.js";
import { shortRecord } from "../../metadata/index.js";
import { renameFile } from "../../state/rename.js";
import { PARTIAL_SUFFIX } from "../../transfer/sources/left-out.js";
import { FILES_FOLDER, MANIFEST_NAME, type Manifest, readManifest } from "../../transfer/sources/mirrored.js";
import { RecordSchema, type RepoRecord } from "../../wire/record.js";
import { portableBody } from "./portable.js";

const RECORD_FILE = "record.yaml";
const SERVER_JSON = "record.json";
const EARLIER_FOLDER = "earlier";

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

  /** The keys that earlier runs have seen. Two servers can use one id, so another server's folder is refused. */
  async knownKeys(): Promise<string[]> {
    const manifest = await readManifest(this.dir);
    if (!manifest || manifest.server === this.server) return manifest?.keys ?? [];
    throw new StateError("other_mirror", `${this.dir} holds a record of ${manifest.server}, not of ${this.server}.`, {
      hint: "Give each server a folder of its own.",
    });
  }

  /** The record as the last run saved it. */
  async savedRecord(): Promise<RepoRecord | undefined> {
    const text = await this.#read(SERVER_JSON);
    try {
      return RecordSchema.parse(JSON.parse(text ?? ""));
    } catch {
      return undefined;
    }
  }

  async hasRecordFile(): Promise<boolean> {
    return (await this.#read(RECORD_FILE)) !== undefined;
  }

  async saveKeys(keys: string[]): Promise<void> {
    const manifest: Manifest = { format: 1, server: this.server, keys };
    await mkdir(this.files, { recursive: true });
    await this.#write(MANIFEST_NAME, JSON.stringify(manifest));
  }

  /** The server's JSON is written last, because it is what tells the next run that the metadata is up to date. */
  async saveMetadata(record: RepoRecord): Promise<void> {
    const { yaml } = await shortRecord(portableBody(record));
    await this.#replace(RECORD_FILE, yaml);
    await this.#replace(SERVER_JSON, `${JSON.stringify(withoutSecrets(record), null, 2)}\n`);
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
