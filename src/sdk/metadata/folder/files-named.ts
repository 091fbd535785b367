import { readdir } from "node:fs/promises";
import path from "node:path";

/** The files in `dir` that have one of `names`, in any letter case, in the order of `names`. */
export async function filesNamed(dir: string, names: readonly string[]): Promise<string[]> {
  const present = await readdir(dir).catch((): string[] => []);
  return names.flatMap((name) => {
    const found = present.includes(name) ? name : present.find((one) => one.toLowerCase() === name.toLowerCase());
    return found === undefined ? [] : [path.join(dir, found)];
  });
}
