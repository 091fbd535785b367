import path from "node:path";
import type { PracticeFlavor } from "../../practice/index.js";
import { InputError, systemCode } from "../../sdk/errors.js";
import { userFolders } from "../../sdk/folders.js";
import { KNOWN_SERVERS } from "../../sdk/profile.js";
import type { Io } from "../io.js";
import { Config } from "./config.js";

/** With a profile of Zenodo's, the practice repository takes on that server's differences. */
export async function practiceProfile(env: Io["env"], name: string | undefined) {
  const saved = name ? (await Config.open(env)).profile(name) : undefined;
  const known = Object.values(KNOWN_SERVERS).find((server) => server.url === saved?.url);
  const flavor: PracticeFlavor = known ? "zenodo" : "stock";
  return { flavor, profile: { publisher: "Practice repository", ...known?.profile, ...saved?.settings } };
}

/** The folder that `--practice` and `repo practice` share. */
export function practiceFolder(env: Io["env"], flavor: PracticeFlavor): string {
  return path.join(userFolders(env).state, "practice", flavor);
}

/** Runs `use`, and explains a folder that cannot hold the practice repository. */
export async function withPracticeFolder<T>(dir: string, use: () => Promise<T>): Promise<T> {
  try {
    return await use();
  } catch (error) {
    const hint = "Name an empty or new folder with `repo practice --dir`, or move the default one with XDG_STATE_HOME.";
    if (error instanceof Error && error.name === "PracticeFolderError") {
      throw new InputError("bad_folder", error.message, { hint });
    }
    if (!(error instanceof Error && "path" in error)) throw error;
    throw new InputError("bad_folder", `The practice repository cannot use ${dir} (${systemCode(error)}).`, { hint });
  }
}
