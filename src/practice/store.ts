import { randomInt, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { errorCode, isOrphan, locked, ownName } from "./lock.js";
import type { Work } from "./model.js";

const FORMAT = 1;
const MARKER = "practice.json";
const SUBFOLDERS = ["ids", "works", "tmp", "lock"];
const ID = /^[a-z0-9-]{1,40}$/;

/** The folder cannot serve as a practice repository. */
export class PracticeFolderError extends Error {
  override name = "PracticeFolderError";
}

function readIfThere(file: string): string | undefined {
  try {
    return fs.readFileSync(file, "utf8");
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

function namesIn(dir: string): string[] {
  return fs.existsSync(dir) ? fs.readdirSync(dir) : [];
}

/** Refuses a folder that holds someone's other files, because emptying it later could delete them. */
function assertOurs(dir: string): void {
  const names = namesIn(dir);
  if (names.length > 0 && !names.includes(MARKER)) {
    throw new PracticeFolderError(`${dir} holds other files, so it cannot be the practice repository's folder.`);
  }
}

/**
 * `works/CONCEPT/work.json` holds a record with all its versions, beside their files' bytes under random names, and
 * `ids/ID` names the work of a version or a request. Nothing is cached, so several processes can share the folder.
 */
export class Store {
  constructor(
    readonly dir: string,
    flavor: string,
  ) {
    assertOurs(dir);
    fs.mkdirSync(dir, { recursive: true });
    const marker = path.join(dir, MARKER);
    const wanted = JSON.stringify({ format: FORMAT, flavor });
    const found = readIfThere(marker);
    if (!found) fs.writeFileSync(marker, wanted);
    else if (found !== wanted) {
      throw new PracticeFolderError(`${dir} holds a practice repository of another flavor or format: ${found}`);
    }
    for (const name of namesIn(this.#path("tmp")).filter(isOrphan)) {
      fs.rmSync(this.#path("tmp", name), { recursive: true, force: true });
    }
  }

  /** Removes every record, and returns how many there were. */
  static empty(dir: string): number {
    assertOurs(dir);
    const count = namesIn(path.join(dir, "works")).length;
    for (const name of SUBFOLDERS) fs.rmSync(path.join(dir, name), { recursive: true, force: true });
    return count;
  }

  /** The work that has this concept, version or request id. */
  find(id: string): Work | undefined {
    const concept = ID.test(id) ? readIfThere(this.#path("ids", id)) : undefined;
    return concept ? this.#read(concept) : undefined;
  }

  all(): Work[] {
    return namesIn(this.#path("works")).flatMap((id) => (ID.test(id) && this.#read(id)) || []);
  }

  /** Runs `change` while no other process changes anything. It must read what it needs itself, and end with `save`. */
  exclusively<T>(change: () => T): Promise<T> {
    return locked(this.#path("lock"), this.#path("tmp"), change);
  }

  /** Replaces the work in one step, then removes the bytes that it no longer names. */
  save(work: Work): void {
    const folder = this.#path("works", work.id);
    if (work.versions.length === 0) {
      fs.rmSync(path.join(folder, "work.json"), { force: true });
      fs.rmSync(folder, { recursive: true, force: true });
      return;
    }
    const scratch = this.scratch();
    fs.writeFileSync(scratch, JSON.stringify(work));
    fs.mkdirSync(folder, { recursive: true });
    fs.renameSync(scratch, path.join(folder, "work.json"));
    const sides = work.versions.flatMap(({ draft, published }) => [draft, published]);
    const kept = new Set(["work.json", ...sides.flatMap((side) => side?.files.map((file) => file.blob) ?? [])]);
    for (const name of namesIn(folder)) if (!kept.has(name)) fs.rmSync(path.join(folder, name), { force: true });
  }

  /** Makes an unused id. It belongs to the work with the id `concept`, or without that becomes a new work's id. */
  newId(kind: "digits" | "letters" | "uuid", concept?: string): string {
    const letters = () => Array.from({ length: 5 }, () => "0123456789abcdefghjkmnpqrstvwxyz"[randomInt(32)]).join("");
    const make = {
      digits: () => `${randomInt(1e7, 1e8)}`,
      letters: () => `${letters()}-${letters()}`,
      uuid: randomUUID,
    };
    fs.mkdirSync(this.#path("ids"), { recursive: true });
    for (;;) {
      const id = make[kind]();
      if (fs.existsSync(this.#path("ids", id))) continue;
      fs.writeFileSync(this.#path("ids", id), concept ?? id);
      return id;
    }
  }

  /** A path for a temporary file. If this process dies, the next one removes the file. */
  scratch(): string {
    fs.mkdirSync(this.#path("tmp"), { recursive: true });
    return this.#path("tmp", ownName());
  }

  blobPath(work: Work, blob: string): string {
    return this.#path("works", work.id, blob);
  }

  #read(concept: string): Work | undefined {
    const file = this.#path("works", concept, "work.json");
    const text = readIfThere(file);
    try {
      return text === undefined ? undefined : JSON.parse(text);
    } catch {
      throw new PracticeFolderError(`${file} is damaged. Delete its folder, or run \`repo practice --empty\`.`);
    }
  }

  #path(...parts: string[]): string {
    return path.join(this.dir, ...parts);
  }
}
