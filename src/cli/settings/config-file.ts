import { mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
import { InputError, type Profile, RepoError, StateError, serverUrl, sleep, systemCode } from "../../sdk/index.js";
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
/** A change holds the lock for milliseconds, so one this old was left by a process that died. */
const STALE_LOCK_MS = 10_000;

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

/** Reads without conf, whose schema library would add to the start of every command. */
export function readConfig(file: string): Stored {
  let text = "";
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    if (systemCode(error) !== "ENOENT") throw unusable(file, error);
  }
  const json = parseJson(file, text);
  if (z.object({ format: z.number().gt(FORMAT) }).safeParse(json).success) {
    throw new InputError("config_too_new", `${file} was written by a newer release.`, { hint: "Update rdm-repo." });
  }
  const { data, error } = StoredSchema.safeParse(json);
  if (data) return { ...data, profiles: Object.assign(Object.create(null), data.profiles) };
  const [issue] = error.issues;
  throw damaged(file, `has a wrong \`${issue?.path.join(".") || "shape"}\` (${issue?.message})`);
}

async function takeLock(lock: string): Promise<void> {
  for (const started = Date.now(); Date.now() - started < 2 * STALE_LOCK_MS; await sleep(20)) {
    try {
      return void mkdirSync(lock);
    } catch (error) {
      if (systemCode(error) !== "EEXIST") throw error;
    }
    const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - since > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
  }
  throw new StateError("locked", "Another run is changing the configuration.", {
    hint: `If none is, remove ${lock}.`,
  });
}

/** Applies `change` to what the file holds at that moment, under a lock, and replaces the file whole. */
export async function changeConfig(file: string, change: (data: Stored) => void): Promise<Stored> {
  const { default: Conf } = await import("conf");
  const lock = `${file}.lock`;
  try {
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    await takeLock(lock);
    try {
      const data = readConfig(file);
      change(data);
      new Conf<Stored>({
        cwd: path.dirname(file),
        configName: path.basename(file, ".json"),
        configFileMode: 0o600,
        deserialize: () => data,
      }).store = data;
      return data;
    } finally {
      rmSync(lock, { recursive: true, force: true });
    }
  } catch (error) {
    throw unusable(file, error);
  }
}
