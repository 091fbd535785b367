import { statSync } from "node:fs";
import path from "node:path";
import { InputError } from "../../sdk/errors.js";
import { userFolders } from "../../sdk/folders.js";
import { KNOWN_SERVERS } from "../../sdk/profile.js";
import type { Io } from "../io.js";
import type { SavedProfile, Stored } from "./config-file.js";

export function isBuiltIn(name: string): boolean {
  return Object.hasOwn(KNOWN_SERVERS, name);
}

export function assertProfileName(name: string): void {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,99}$/u.test(name)) return;
  throw new InputError("bad_profile_name", "That is no name for a profile.", {
    hint: "Start with a letter or a digit, and go on with up to 99 letters, digits, dots, hyphens and underscores.",
  });
}

/** A file that cannot be looked at does not count as absent, so that reading it reports the reason. */
function isAbsent(file: string): boolean {
  try {
    return statSync(file, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

/** The user's profiles and tokens, in `config.json` in their config folder. */
export class Config {
  private constructor(
    readonly file: string,
    private data: Omit<Stored, "format">,
  ) {}

  static async open(env: Io["env"]): Promise<Config> {
    const file = path.join(userFolders(env).config, "config.json");
    // Many runs, such as those in CI, have no config, and need not load the code that checks one.
    if (isAbsent(file)) return new Config(file, { profiles: {} });
    const { readConfig } = await import("./config-file.js");
    return new Config(file, await readConfig(file));
  }

  get defaultProfile(): string | undefined {
    return this.data.default;
  }

  get locale(): string | undefined {
    return this.data.locale;
  }

  /** The built-in profiles, and the saved ones over them. */
  get profiles(): Record<string, SavedProfile> {
    const builtIn = Object.entries(KNOWN_SERVERS).map(([name, { url }]) => [name, { url }]);
    return Object.assign(Object.create(null), Object.fromEntries(builtIn), this.data.profiles);
  }

  profile(name: string): SavedProfile {
    const found = this.profiles[name];
    if (found) return found;
    throw new InputError("unknown_profile", `There is no profile "${name}".`, {
      hint: `There are: ${Object.keys(this.profiles).join(", ")}. \`repo login --url URL\` adds one.`,
    });
  }

  /** The profile for a server: the default one if it is there, else preferring one that has a token. */
  profileAt(url: string): (SavedProfile & { name: string }) | undefined {
    const matches = Object.entries(this.profiles)
      .map(([name, profile]) => ({ ...profile, name }))
      .filter((profile) => profile.url === url);
    return matches.find(({ name }) => name === this.data.default) ?? matches.find(({ token }) => token) ?? matches[0];
  }

  /** Saves a change. Inside `change`, this object already shows what other processes have saved meanwhile. */
  async update(change: (data: Stored) => void): Promise<void> {
    const { changeConfig } = await import("./config-file.js");
    await changeConfig(this.file, (data) => {
      this.data = data;
      change(data);
    });
  }
}
