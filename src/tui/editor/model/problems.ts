import type { Problem } from "../../../sdk/errors.js";
import { t, textByCode } from "../../i18n.js";
import { refusalText } from "../../wording.js";
import { SECTIONS, type SectionName } from "./fields.js";
import { type SectionField, STOCK_FORM_FIELDS } from "./form-fields.js";
import { isWithin, type Path } from "./paths.js";

/** The section that shows a field. What belongs to none is listed with the actions, which it stands in the way of. */
export function sectionOf(field: Path, fields: readonly SectionField[] = STOCK_FORM_FIELDS): SectionName {
  const isRelated = (path: Path) => isWithin(field, path) || (field.includes(".") && isWithin(path, field));
  const inTable = fields.find(({ path }) => isRelated(path));
  return inTable?.section ?? SECTIONS.find(({ holds = [] }) => holds.some(isRelated))?.name ?? "actions";
}

export function problemsAt(problems: readonly Problem[], path: Path): Problem[] {
  return problems.filter(({ field }) => isWithin(field, path));
}

export interface ProblemCount {
  errors: number;
  warnings: number;
}

export function countBySection({
  problems,
  fields,
}: {
  problems: readonly Problem[];
  fields: readonly SectionField[];
}): Map<SectionName, ProblemCount> {
  const counts = new Map(SECTIONS.map(({ name }) => [name, { errors: 0, warnings: 0 }]));
  for (const { field, severity } of problems) {
    const count = counts.get(sectionOf(field, fields));
    if (count) count[severity === "error" ? "errors" : "warnings"]++;
  }
  return new Map([...counts].filter(([, { errors, warnings }]) => errors + warnings > 0));
}

/** The server repeats in its own words much of what was found here, so each field is spoken of once. */
export function joinProblems(found: readonly Problem[], reported: readonly Problem[]): Problem[] {
  const errors = found.filter(({ severity }) => severity === "error");
  const isNews = ({ field }: Problem) =>
    !errors.some((own) => isWithin(own.field, field) || isWithin(field, own.field));
  return [...found, ...reported.filter((problem) => problem.field === "" || isNews(problem))];
}

/** Under its own label, a missing value needs no more words than this. */
const MISSING = /^(?!scheme_)(\w+_)?required$/;

export function problemText({ code = "", params, message, line }: Problem): string {
  const own =
    textByCode(`editor:problem.${code}`, { ...params, count: params?.least ?? params?.most }) ??
    (MISSING.test(code) ? t("frame.required") : undefined);
  const text = own ?? refusalText({ code, params, reason: message });
  return line === undefined ? text : t("editor:problem.onLine", { line, text });
}
