import { InputError } from "../errors.js";

export const MiB = 2 ** 20;

/** A size as people write it, in bytes. `500MB` and `500M` are decimal, `2GiB` is binary. */
export function parseSize(text: string): number {
  const [, amount, prefix = "", binary] = /^(\d+(?:\.\d+)?)\s*(?:([kmgtp])(i)?)?b?$/i.exec(String(text).trim()) ?? [];
  const power = prefix ? "kmgtp".indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
  if (Number.isSafeInteger(bytes) && bytes > 0) return bytes;
  throw new InputError("bad_size", `"${text}" is not a size.`, { hint: "Write it like 500MB or 2GiB, above zero." });
}

export function totalSize(files: readonly { size?: number | null }[]): number {
  return files.reduce((sum, file) => sum + (file.size ?? 0), 0);
}

/** Checks the options that count something, since a JavaScript caller can pass anything. */
export function assertCounts(options: Record<string, number | undefined>): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || (Number.isSafeInteger(value) && value > 0)) continue;
    throw new InputError("usage", `\`${name}\` takes a whole number from 1 up, not ${value}.`);
  }
}
