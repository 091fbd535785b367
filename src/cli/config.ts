import { existsSync } from "node:fs";
import path from "node:path";
import { InputError, KNOWN_SERVERS, type Profile, userFolders } from "../sdk/index.js";
import type { Io } from "./io.js";

export interface SavedProfile {
  url: string;
  token?: string;
  settings?: Partial<Profile>;
}

interface Stored {
  format: number;
  default?: string;
  locale?: string;
  profiles: Record<string, SavedProfile>;
}

const FORMAT = 1;

async function store(dir: string) {
  const { default: Conf } = await import("conf");
  return new Conf<Stored>({ cwd: dir, configFileMode: 0o600, accessPropertiesByDotNotation: false });
}

/** The user's profiles and tokens, in `config.json` in their config folder. */
export class Config {
  private constructor(
    private readonly dir: string,
    private data: Stored,
  ) {}

  static async open(env: Io["env"]): Promise<Config> {
    const dir = userFolders(env).config;
    const saved = existsSync(path.join(dir, "config.json")) ? (await store(dir)).store : {};
    return new Config(dir, { format: FORMAT, profiles: {}, ...saved });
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
    return { ...Object.fromEntries(builtIn), ...this.data.profiles };
  }

  profile(name: string): SavedProfile {
    const found = Object.hasOwn(this.profiles, name) ? this.profiles[name] : undefined;
    if (found) return found;
    throw new InputError("unknown_profile", `There is no profile "${name}".`, {
      hint: `There are: ${Object.keys(this.profiles).join(", ")}. \`repo login --url URL\` adds one.`,
    });
  }

  /** The profile for a server, preferring one that has a token. */
  profileAt(url: string): (SavedProfile & { name: string }) | undefined {
    const matches = Object.entries(this.profiles).filter(([, profile]) => profile.url === url);
    const [name, profile] = matches.find(([, { token }]) => token) ?? matches[0] ?? [];
    return name && profile ? { name, ...profile } : undefined;
  }

  async update(change: (data: Stored) => void): Promise<void> {
    change(this.data);
    (await store(this.dir)).store = this.data;
  }
}
