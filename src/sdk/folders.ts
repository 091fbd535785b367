import { homedir } from "node:os";
import path from "node:path";

/** Where this user's config and resume state belong. `XDG_*` hold on every system. */
export function userFolders(
  env: Record<string, string | undefined>,
  platform: string = process.platform,
  home: string = homedir(),
): { config: string; state: string } {
  const { join, isAbsolute } = platform === "win32" ? path.win32 : path.posix;
  const named = (name: string) => (env[name] && isAbsolute(env[name]) ? env[name] : undefined);
  const support = join(home, "Library", "Application Support");
  const [config, state] =
    platform === "win32"
      ? [named("APPDATA") ?? join(home, "AppData", "Roaming"), named("LOCALAPPDATA") ?? join(home, "AppData", "Local")]
      : platform === "darwin"
        ? [support, support]
        : [join(home, ".config"), join(home, ".local", "state")];
  return {
    config: join(named("XDG_CONFIG_HOME") ?? config, "rdm-repo"),
    state: join(named("XDG_STATE_HOME") ?? state, "rdm-repo"),
  };
}

/** Where this user's cache of pinned files belongs. */
export function userCacheFolder(env: Record<string, string | undefined>): string {
  if (env.REPO_CACHE_DIR) return env.REPO_CACHE_DIR;
  if (env.XDG_CACHE_HOME && path.isAbsolute(env.XDG_CACHE_HOME)) return path.join(env.XDG_CACHE_HOME, "rdm-repo");
  if (process.platform === "win32") return path.join(userFolders(env).state, "cache");
  return path.join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache", "rdm-repo");
}
