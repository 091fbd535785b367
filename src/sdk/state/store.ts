import { createHash } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { InputError, StateError, systemCode } from "../errors.js";
import type { Notice } from "../http/notice.js";
import { writeWhole } from "./replace.js";

const FORMAT = 1;
const Envelope = z.object({ format: z.number(), data: z.unknown() });

function isAbsent(error: unknown): boolean {
  return systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR";
}

/** Turns "the state folder cannot be used" into `undefined`, for state that only saves time, such as a digest. */
export async function ifStateUsable<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof InputError && error.code === "state_unusable") return undefined;
    throw error;
  }
}

/** What is kept only to save time. Losing it, or filling it, changes no decision. */
export type CacheKind = "digests" | "limits" | "read-back" | "servers";

/** Local state for code that only looks. It can read everything and fill a cache, but cannot change what guards rely on. */
export type StateView = Pick<StateStore, "dir" | "pathOf" | "read" | "writeCache" | "unusable">;

/** Small JSON documents about one server, each replaced atomically and named by a kind and a key. */
export class StateStore {
  constructor(
    readonly dir: string,
    private readonly server: string,
    private readonly notify: (notice: Notice) => void,
  ) {}

  /** The place of one document, without an extension. The key is hashed, so it may hold any text. */
  pathOf(kind: string, key: readonly string[]): string {
    const name = createHash("sha256").update(JSON.stringify([this.server, ...key]));
    return path.join(this.dir, kind, name.digest("hex").slice(0, 32));
  }

  /** A missing or damaged document reads as `undefined`. A damaged one is also named in a notice. */
  async read<T>(kind: string, key: readonly string[], schema: z.ZodType<T>): Promise<T | undefined> {
    const file = `${this.pathOf(kind, key)}.json`;
    try {
      const { format, data } = Envelope.parse(JSON.parse(await readFile(file, "utf8")));
      if (format <= FORMAT) return schema.parse(data);
    } catch (error) {
      if (isAbsent(error)) return undefined;
      if (systemCode(error)) throw this.unusable(error);
      this.notify({ code: "state_damaged", message: `Ignoring the damaged state file ${file}.` });
      return undefined;
    }
    throw new StateError("state_too_new", `${file} was written by a newer release.`, { hint: "Update rdm-repo." });
  }

  async write(kind: string, key: readonly string[], data: unknown): Promise<void> {
    const file = `${this.pathOf(kind, key)}.json`;
    try {
      await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
      await writeWhole(file, JSON.stringify({ format: FORMAT, data }), { mode: 0o600 });
    } catch (error) {
      throw this.unusable(error);
    }
  }

  writeCache(kind: CacheKind, key: readonly string[], data: unknown): Promise<void> {
    return this.write(kind, key, data);
  }

  async remove(kind: string, key: readonly string[]): Promise<void> {
    await rm(`${this.pathOf(kind, key)}.json`).catch((error) => {
      if (!isAbsent(error)) throw this.unusable(error);
    });
  }

  /** The error for a failed system call in the state folder. */
  unusable(cause: unknown): InputError {
    return new InputError("state_unusable", `Cannot keep resume state in ${this.dir} (${systemCode(cause)}).`, {
      hint: "Make that folder writable, or set XDG_STATE_HOME to one that is.",
      cause,
    });
  }
}
