import path from "node:path";
import { InputError, KNOWN_SERVERS, type Profile, parseRef, serverUrl, userFolders } from "../sdk/index.js";
import { Config, type SavedProfile } from "./config.js";
import type { GlobalOptions, Io } from "./io.js";

export interface Server {
  url: string;
  token?: string;
  /** The saved or built-in profile that applies, by name and by its facts. */
  name?: string;
  profile?: Partial<Profile>;
  practice?: boolean;
  fetch?: typeof globalThis.fetch;
}

/** The embedded repository. With a built-in profile, it takes on that server's differences. */
export async function practiceServer(env: Io["env"], name?: string): Promise<Server> {
  const { openPractice } = await import("../practice/index.js");
  const profile = name === undefined ? undefined : KNOWN_SERVERS[name]?.profile;
  const flavor = profile ? "zenodo" : "stock";
  const { url, token, fetch } = await openPractice({
    dir: path.join(userFolders(env).state, "practice", flavor),
    flavor,
  });
  return { url, token, fetch, practice: true, profile: { publisher: "Practice repository", ...profile } };
}

/** `--url`, else `INVENIO_URL`, else the profile. A stored token goes only to its own profile's server. */
export async function chooseServer(
  options: GlobalOptions,
  env: Io["env"],
  record?: string,
): Promise<Server | undefined> {
  if (options.practice) {
    if (options.url) throw new InputError("usage", "--practice and --url name two servers.", { hint: "Keep one." });
    return practiceServer(env, options.profile);
  }
  const config = await Config.open(env);
  const asked = options.profile || env.INVENIO_PROFILE || undefined;
  const name = asked ?? config.defaultProfile;
  const chosen = name === undefined ? undefined : { name, ...config.profile(name) };
  const typed = options.url || env.INVENIO_URL || undefined;
  const named = typed === undefined ? chosen?.url : serverUrl(typed);

  const linked = typed === undefined && asked === undefined ? serverOf(record) : undefined;
  const url = linked ?? named;
  if (url === undefined) return undefined;
  const saved: (SavedProfile & { name: string }) | undefined = chosen?.url === url ? chosen : config.profileAt(url);
  // A pasted address must not draw the environment's token to a server that was never named.
  const token = (url === named && env.INVENIO_TOKEN?.trim()) || saved?.token;
  return { url, token, name: saved?.name, profile: saved?.settings };
}

function serverOf(record: string | undefined): string | undefined {
  const parsed = record === undefined ? undefined : parseRef(record);
  return parsed && "id" in parsed && parsed.server ? serverUrl(parsed.server) : undefined;
}
