/** The bytes from `start` up to `end`. */
export type Span = readonly [start: number, end: number];

// A list of spans is always in order, and no two of them touch.

export function withSpan(spans: readonly Span[], [start, end]: Span): Span[] {
  const before = spans.filter((span) => span[1] < start);
  const after = spans.filter((span) => span[0] > end);
  const touching = spans.slice(before.length, spans.length - after.length);
  const joined: Span = [Math.min(start, touching[0]?.[0] ?? start), Math.max(end, touching.at(-1)?.[1] ?? end)];
  return start < end ? [...before, joined, ...after] : [...spans];
}

export function withoutSpan(spans: readonly Span[], [start, end]: Span): Span[] {
  return spans
    .flatMap((span): Span[] => [
      [span[0], Math.min(span[1], start)],
      [Math.max(span[0], end), span[1]],
    ])
    .filter((span) => span[0] < span[1]);
}

/** The parts of `whole` that the spans do not cover. */
export function gapsIn([start, end]: Span, spans: readonly Span[]): Span[] {
  const gaps: Span[] = [];
  let position = start;
  for (const span of spans) {
    if (span[0] >= end) break;
    if (span[0] > position) gaps.push([position, span[0]]);
    position = Math.max(position, span[1]);
  }
  if (position < end) gaps.push([position, end]);
  return gaps;
}

export function totalLength(spans: readonly Span[]): number {
  return spans.reduce((sum, [start, end]) => sum + end - start, 0);
}
