import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

function fromWord(word: string): string {
  // On Windows a backslash divides folders, and escapes nothing.
  const quoting = process.platform === "win32" ? /'([^']*)'|"([^"]*)"/g : /'([^']*)'|"([^"]*)"|\\(.)/g;
  const text = word.replace(quoting, "$1$2$3".slice(0, process.platform === "win32" ? 4 : 6));
  try {
    return text.startsWith("file://") ? fileURLToPath(text) : expandHome(text);
  } catch {
    return text;
  }
}

/** The paths in what was typed, pasted or dropped: terminals quote them, escape them or write them as `file://`. */
export function typedPaths(typed: string, exists: (path: string) => boolean = existsSync): string[] {
  return typed.split("\n").flatMap((line) => {
    const whole = expandHome(line.trim());
    if (whole && exists(whole)) return [whole];
    return (line.match(/(?:'[^']*'|"[^"]*"|\\.|\S)+/g) ?? []).map(fromWord);
  });
}

/** Whether a paste is files dropped on the window, which a terminal names by their whole paths. */
export function isDrop(pasted: string): boolean {
  return isAbsolute(typedPaths(pasted)[0] ?? "");
}
