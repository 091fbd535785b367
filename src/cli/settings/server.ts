import { parseRef } from "../../sdk/endpoints/record-ref.js";
import { InputError } from "../../sdk/errors.js";
import { serverUrl } from "../../sdk/http/address.js";
import type { Profile } from "../../sdk/profile.js";
import type { GlobalOptions, Io } from "../io.js";
import { Config } from "./config.js";
import { practiceFolder, practiceProfile, withPracticeFolder } from "./practice.js";

export interface Server {
  url: string;
  token?: string;
  /** The saved or built-in profile that applies, by its name and by its settings. */
  name?: string;
  profile?: Partial<Profile>;
  /** A profile that was asked for, but lost to an address that names another server. */
  overruled?: string;
  /** The config's locale. */
  locale?: string;
  practice?: boolean;
  fetch?: typeof globalThis.fetch;
}

/** The embedded repository. With a profile, it takes on that server's differences. */
export async function practiceServer(env: Io["env"], name?: string): Promise<Server> {
  const { flavor, profile } = await practiceProfile(env, name);
  const dir = practiceFolder(env, flavor);
  const { openPractice } = await import("../../practice/index.js");
  const embedded = await withPracticeFolder(dir, () => openPractice({ dir, flavor }));
  // A file that is uploaded from a URL still has to come from its own server.
  const fetch: typeof globalThis.fetch = (address, init) =>
    String(address).startsWith(`${embedded.url}/`) ? embedded.fetch(address, init) : globalThis.fetch(address, init);
  return { ...embedded, fetch, practice: true, profile };
}

/** The address and the profile that flags or variables name. An empty flag is a slip, an empty variable is unset. */
export function namedBy(options: GlobalOptions, env: Io["env"]): { url?: string; profile?: string } {
  for (const flag of ["url", "profile"] as const) {
    if (options[flag]?.trim() === "") {
      throw new InputError("usage", `--${flag} is empty.`, { hint: "Give it a value, or leave it out." });
    }
  }
  if (options.practice && options.url) {
    throw new InputError("usage", "--practice and --url name two servers.", { hint: "Keep one." });
  }
  const typed = options.practice ? undefined : (options.url ?? env.INVENIO_URL?.trim());
  return { url: typed ? serverUrl(typed) : undefined, profile: options.profile ?? (env.INVENIO_PROFILE || undefined) };
}

export function noServer(): InputError {
  return new InputError("no_server", "No server is named.", {
    hint: "Give --url, --profile zenodo or --practice, or run `repo login` once.",
  });
}

/** `--url`, else `INVENIO_URL`, else the profile. A stored token goes only to its own profile's server. */
export async function chooseServer(
  options: GlobalOptions,
  env: Io["env"],
  record?: string,
): Promise<Server | undefined> {
  const asked = namedBy(options, env);
  if (options.practice) return practiceServer(env, options.profile);
  const config = await Config.open(env);
  const name = asked.profile ?? (asked.url ? undefined : config.defaultProfile);
  const chosen = name === undefined ? undefined : { ...config.profile(name), name };
  const named = asked.url ?? chosen?.url;

  const url = (asked.url || asked.profile ? undefined : serverOf(record)) ?? named;
  if (url === undefined) return undefined;
  const saved = chosen?.url === url ? chosen : config.profileAt(url);
  // A pasted address must not draw the environment's token to a server that was never named.
  const token = (url === named && env.INVENIO_TOKEN?.trim()) || saved?.token;
  const overruled = saved === chosen ? undefined : options.profile;
  return { url, token, name: saved?.name, profile: saved?.settings, overruled, locale: config.locale };
}

function serverOf(record: string | undefined): string | undefined {
  const parsed = record === undefined ? undefined : parseRef(record);
  return parsed && "id" in parsed && parsed.server ? serverUrl(parsed.server) : undefined;
}

/** A server that the user did not name, with the token and the settings that are stored for that very address. */
export async function savedServer(url: string, env: Io["env"]): Promise<Server> {
  const config = await Config.open(env);
  const saved = config.profileAt(url);
  return { url, token: saved?.token, name: saved?.name, profile: saved?.settings, locale: config.locale };
}

/**
 * The second server of a command that works with two: a profile, an address, or `practice`. It gets only its own
 * stored token, because `INVENIO_TOKEN` belongs to the first.
 */
export async function destinationServer(typed: string, env: Io["env"]): Promise<Server> {
  const config = await Config.open(env);
  const isProfile = typed in config.profiles;
  if (!isProfile && typed === "practice") return practiceServer(env);
  if (!isProfile && /[.:]/.test(typed)) return savedServer(serverUrl(typed), env);
  const { url, token, settings } = config.profile(typed);
  return { url, token, name: typed, profile: settings, locale: config.locale };
}
