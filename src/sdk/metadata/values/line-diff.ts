const CONTEXT = 2;
/** Past this many pairs of lines, the changed part is shown whole. */
const MOST_PAIRS = 4_000_000;

/** The lines of `a` and `b` merged along their longest common subsequence. */
function align(a: string[], b: string[]): string[] {
  const width = b.length + 1;
  const common = new Uint16Array(a.length * b.length > MOST_PAIRS ? 0 : (a.length + 1) * width);
  const at = (i: number, j: number) => common[i * width + j] ?? 0;
  for (let i = common.length > 0 ? a.length - 1 : -1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i * width + j] = a[i] === b[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  const lines: string[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      lines.push(`  ${a[i++]}`);
      j++;
    } else if (j === b.length || (i < a.length && at(i + 1, j) >= at(i, j + 1))) lines.push(`- ${a[i++]}`);
    else lines.push(`+ ${b[j++]}`);
  }
  return lines;
}

/** The changed lines with some around them, each led by `-`, `+` or a space. */
export function diffLines(before: string, after: string): string[] {
  const [a = [], b = []] = [before, after].map((text) => text.split("\n").slice(0, -1));
  let start = 0;
  let end = 0;
  while (start < a.length && a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const same = (lines: string[]) => lines.map((line) => `  ${line}`);
  const all = [
    ...same(a.slice(0, start)),
    ...align(a.slice(start, a.length - end), b.slice(start, b.length - end)),
    ...same(a.slice(a.length - end)),
  ];
  const shown = (i: number) =>
    i === 0 || all.slice(Math.max(0, i - CONTEXT), i + CONTEXT + 1).some((line) => !line.startsWith(" "));
  return all.flatMap((line, i) => (shown(i) ? line : shown(i - 1) ? "  ..." : []));
}
