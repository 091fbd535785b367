/** True if two texts name one version. A tag such as `v1.1` is the version `1.1`. */
export function sameVersion(a: string | null | undefined, b: string | null | undefined): boolean {
  return Boolean(a && b && withoutV(a) === withoutV(b));
}

const withoutV = (version: string) => version.trim().replace(/^v(?=\d)/i, "");

/** Numbers with dots or dashes between them, as in `2.10.1` or `2024-05`, and whatever stands around them. */
const NUMBERED = /^(\D*)(\d+(?:[.-]\d+)*)(.*)$/;
const PRERELEASE = /^[-._ ]?(alpha|beta|rc|pre|dev|[ab]\d)/i;

function partsOf(version: string) {
  const [, prefix, numbers, suffix = ""] = NUMBERED.exec(withoutV(version)) ?? [];
  if (numbers === undefined) return undefined;
  return { prefix, numbers: numbers.split(/[.-]/).map(Number), prerelease: PRERELEASE.test(suffix) ? suffix : "" };
}

/** Negative if `a` is the older version, and positive if `b` is. It is 0 where their names do not tell. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [partsOf(a), partsOf(b)];
  if (!first || !second || first.prefix !== second.prefix) return 0;
  for (let place = 0; place < Math.max(first.numbers.length, second.numbers.length); place++) {
    const difference = (first.numbers[place] ?? 0) - (second.numbers[place] ?? 0);
    if (difference !== 0) return difference;
  }
  if (first.prerelease && second.prerelease) {
    return first.prerelease.localeCompare(second.prerelease, "en", { numeric: true });
  }
  return second.prerelease.length - first.prerelease.length;
}
