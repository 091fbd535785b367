import { diffArrays } from "diff/lib/diff/array.js";

/** How many unchanged lines are shown on each side of a change. */
const CONTEXT = 2;
/** With more added and removed lines than this, finding the fewest takes too long, and both sides are shown whole. */
const MAX_EDITS = 2000;

const linesOf = (text: string) => text.split("\n").slice(0, -1);

/** The changed lines with some around them, each led by `-`, `+` or a space. The first line is always shown. */
export function diffLines(before: string, after: string): string[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const changes = diffArrays(oldLines, newLines, { maxEditLength: MAX_EDITS }) ?? [
    { value: oldLines, removed: true, added: false },
    { value: newLines, removed: false, added: true },
  ];
  const lines = changes.flatMap(({ value, added, removed }) => {
    const sign = added ? "+" : removed ? "-" : " ";
    return value.map((line) => `${sign} ${line}`);
  });
  const isNearChange = (i: number) =>
    lines.slice(Math.max(0, i - CONTEXT), i + CONTEXT + 1).some((line) => !line.startsWith(" "));
  const isShown = (i: number) => i === 0 || isNearChange(i);
  return lines.flatMap((line, i) => {
    if (isShown(i)) return line;
    return isShown(i - 1) ? "  ..." : [];
  });
}
