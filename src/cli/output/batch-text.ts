import { isDeepStrictEqual } from "node:util";
import type { BatchPlan, BatchRow } from "../../sdk/batch/types.js";
import type { DepositOutcome, DepositStep } from "../../sdk/deposit/types.js";
import { count, formatSize, listSome, plainLine } from "../../sdk/text.js";
import { totalSize } from "../../sdk/transfer/size.js";
import { planDetails } from "./plan-text.js";

type PlannedRow = BatchPlan["rows"][number];

const PLANNED_OUTCOMES: Record<DepositOutcome, string> = {
  created: "new",
  updated: "to update",
  "new-version": "to get a new version",
  unchanged: "unchanged",
};

const uploadsOf = ({ files }: PlannedRow) => files.filter(({ action }) => action === "uploaded");
const hasStep = ({ steps }: PlannedRow, type: DepositStep["type"]) => steps.some((step) => step.type === type);

/** Whether the row's plan does something that cannot be taken back. */
export function goesOut(row: PlannedRow): boolean {
  return hasStep(row, "publish") || hasStep(row, "submit") || hasStep(row, "add-to-community");
}

export function publishesAny({ rows }: BatchPlan): boolean {
  return rows.some((row) => hasStep(row, "publish"));
}

/** How many there are of each kind, as `3 new, 1 unchanged`. */
function tallyText(kinds: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const kind of kinds) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts].map(([kind, number]) => `${number} ${kind}`).join(", ");
}

/** The totals of a plan, in up to three sentences. */
export function planTotals({ rows }: BatchPlan): string {
  if (rows.length === 0) return "No row can go ahead.";
  const uploads = rows.flatMap(uploadsOf);
  const endings = rows.flatMap((row) => [
    ...(hasStep(row, "open-access") ? ["to have restricted content opened"] : []),
    ...(hasStep(row, "publish") ? ["to be published"] : []),
    ...(hasStep(row, "submit") ? ["to be submitted for review"] : []),
    ...(hasStep(row, "add-to-community") ? ["to be added to a community"] : []),
  ]);
  const sentences = [
    `${count(rows.length, "row")}: ${tallyText(rows.map(({ outcome }) => PLANNED_OUTCOMES[outcome]))}`,
    uploads.length > 0 && `${count(uploads.length, "file")} to upload (${formatSize(totalSize(uploads))})`,
    tallyText(endings),
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}

/** The rows' notes. One that several rows have is given once. */
export function planNotes({ rows }: BatchPlan): string[] {
  const rowsWith = new Map<string, string[]>();
  for (const { row, notes } of rows) {
    for (const note of notes) {
      if (!rowsWith.has(note)) rowsWith.set(note, []);
      rowsWith.get(note)?.push(String(row));
    }
  }
  return [...rowsWith].map(
    ([note, numbers]) => `${numbers.length === 1 ? "Row" : "Rows"} ${listSome(numbers)}: ${note}`,
  );
}

/** The values and files of each row that has work to do, one text for each. A change that all share is shown once. */
export async function rowDetails(rows: readonly PlannedRow[], showsAll?: boolean): Promise<string[]> {
  const [first, ...others] = rows.filter(({ steps }) => steps.length > 0);
  if (!first) return [];
  const has = ({ changes }: { changes: readonly object[] }, change: object) =>
    changes.some((each) => isDeepStrictEqual(each, change));
  const changes = others.length > 0 ? first.changes.filter((change) => others.every((row) => has(row, change))) : [];
  const sections = [
    { heading: "All rows that change", changes, files: [], archives: [] },
    ...[first, ...others].map((row) => ({
      ...row,
      heading: `Row ${row.row} (${plainLine(row.key)})`,
      changes: row.changes.filter((change) => !has({ changes }, change)),
    })),
  ];
  const texts: string[] = [];
  for (const section of sections) {
    const lines = (await planDetails(section, showsAll)).filter(Boolean);
    if (lines.length > 0) texts.push([`${section.heading}:`, ...lines].join("\n  "));
  }
  return texts;
}

/** A row's plan as the cells of one line. */
export function planCells(row: PlannedRow): string[] {
  const steps = row.steps.map((step) => shortStep(step, row)).join(", ");
  return [String(row.row), row.key, steps || "unchanged", row.summary.title];
}

function shortStep(step: DepositStep, row: PlannedRow): string {
  switch (step.type) {
    case "save":
      return `change ${listSome(
        step.fields.map((field) => field.replace(/^metadata\./, "")),
        3,
      )}`;
    case "upload":
      return `upload ${count(step.keys.length, "file")} (${formatSize(totalSize(uploadsOf(row)))})`;
    case "remove-files":
      return `remove ${count(step.keys.length, "file")}`;
    case "submit":
      return `submit to ${step.community}`;
    default:
      return step.type.replaceAll("-", " ");
  }
}

/** A finished row as the cells of one line. The id comes first, so that the lines can be piped into another command. */
export function resultCells(row: BatchRow): string[][] {
  if ("error" in row) return [];
  return [[row.id ?? "-", String(row.row), row.outcome, row.status ?? "-", row.doi ?? "-", row.key]];
}

export function resultTotals(rows: readonly BatchRow[]): string {
  const outcomes = rows.map((row) =>
    "error" in row ? "failed" : row.outcome.replace("new-version", "with a new version"),
  );
  const statuses = rows.flatMap((row) => ("error" in row ? [] : statusWord(row.status)));
  return `${count(rows.length, "row")}: ${tallyText(outcomes)}.${statuses.length > 0 ? ` Now ${tallyText(statuses)}.` : ""}`;
}

function statusWord(status: string | null): string {
  if (status === "published") return "published";
  return status === "in_review" ? "in review" : "in draft";
}
