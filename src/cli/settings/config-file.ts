import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { InputError, RepoError, systemCode } from "../../sdk/errors.js";
import { serverUrl } from "../../sdk/http/address.js";
import type { Profile } from "../../sdk/profile.js";
import { lockFolder } from "../../sdk/state/lock.js";
import { SettingsSchema } from "./profile-settings.js";

export interface SavedProfile {
  url: string;
  token?: string;
  settings?: Partial<Profile>;
}

/** What `config.json` holds. Keys that this release does not know are carried along. */
export interface Stored {
  format: number;
  default?: string;
  locale?: string;
  /** Has no prototype, so that `constructor` is a name like any other. */
  profiles: Record<string, SavedProfile>;
}

const FORMAT = 1;
/** A change holds the lock for milliseconds, so waiting this long outlasts many of them. */
const LOCK_WAIT_MS = 20_000;

const Address = z.string().transform((typed, check) => {
  try {
    return serverUrl(typed);
  } catch {
    check.addIssue("expected an https address");
    return z.NEVER;
  }
});

const StoredSchema = z.looseObject({
  format: z.literal(FORMAT).default(FORMAT),
  default: z.string().optional(),
  locale: z.string().optional(),
  profiles: z
    .record(
      z.string(),
      z.looseObject({ url: Address, token: z.string().optional(), settings: SettingsSchema.optional() }),
    )
    .default({}),
});

function damaged(file: string, fault: string): InputError {
  return new InputError("config_damaged", `${file} ${fault}.`, {
    hint: "The file is untouched. Mend it, or move it away and log in again.",
  });
}

function unusable(file: string, cause: unknown): unknown {
  if (cause instanceof RepoError || !systemCode(cause)) return cause;
  return new InputError("config_unusable", `Cannot use ${file} (${systemCode(cause)}).`, {
    hint: "Check its permissions and its folder's, or set XDG_CONFIG_HOME to another folder.",
    cause,
  });
}

function parseJson(file: string, text: string): unknown {
  if (text.includes("\0")) throw damaged(file, "is not UTF-8 text");
  // Editors on Windows put a byte order mark first.
  const json = text.replace(/^\uFEFF/, "");
  try {
    return json.trim() ? JSON.parse(json) : {};
  } catch (error) {
    // The parser's own message quotes the file, tokens and all.
    const offset = /at position (\d+)/.exec(String(error))?.[1];
    const line = offset === undefined ? "" : ` (line ${json.slice(0, Number(offset)).split("\n").length})`;
    throw damaged(file, `is not valid JSON${line}`);
  }
}

export async function readConfig(file: string): Promise<Stored> {
  try {
    // conf takes three times as long to load as Node takes to start, and it ends the process at the first Ctrl-C.
    // So it is loaded only to change the file.
    const exists = statSync(file, { throwIfNoEntry: false }) !== undefined;
    return checkStored(file, exists ? parseJson(file, await readFile(file, "utf8")) : {});
  } catch (error) {
    throw unusable(file, error);
  }
}

function checkStored(file: string, json: unknown): Stored {
  if (z.object({ format: z.number().gt(FORMAT) }).safeParse(json).success) {
    throw new InputError("config_too_new", `${file} was written by a newer release.`, { hint: "Update rdm-repo." });
  }
  const { data, error } = StoredSchema.safeParse(json);
  if (data) return { ...data, profiles: Object.assign(Object.create(null), data.profiles) };
  const [issue] = error.issues;
  throw damaged(file, `has a wrong \`${issue?.path.join(".") || "shape"}\` (${issue?.message})`);
}

/** Applies `change` to what the file holds at that moment, under a lock, and replaces the file whole. */
export async function changeConfig(file: string, change: (data: Stored) => void): Promise<Stored> {
  try {
    const lock = await lockFolder(`${file}.lock`, { waitMs: LOCK_WAIT_MS });
    try {
      const { default: Conf } = await import("conf");
      const conf = new Conf<Stored>({
        cwd: path.dirname(file),
        configName: path.basename(file, ".json"),
        configFileMode: 0o600,
        deserialize: (text) => checkStored(file, parseJson(file, text)),
      });
      const data = checkStored(file, { ...conf.store });
      change(data);
      conf.store = data;
      return data;
    } finally {
      await lock.release();
    }
  } catch (error) {
    throw unusable(file, error);
  }
}
