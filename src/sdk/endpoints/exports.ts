import { InputError, NotFoundError, StateError } from "../errors.js";
import { BADGE_FORMATS, type BadgeFormat, doiBadge } from "../rules/badge.js";
import { doiOf } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import { link } from "../wire/record.js";
import { locate, sessionFor } from "./locate.js";
import type { RecordRef } from "./record-ref.js";

/** The media type of each export. */
export const EXPORT_FORMATS = {
  "datacite-json": "application/vnd.datacite.datacite+json",
  "datacite-xml": "application/vnd.datacite.datacite+xml",
  bibtex: "application/x-bibtex",
  csl: "application/vnd.citationstyles.csl+json",
  "json-ld": "application/ld+json",
  "dublin-core": "application/x-dc+xml",
  marcxml: "application/marcxml+xml",
  dcat: "application/dcat+xml",
  geojson: "application/vnd.geo+json",
  linkset: "application/linkset+json",
  csv: "application/vnd.inveniordm.v1.simple+csv",
  "csv-full": "application/vnd.inveniordm.v1.full+csv",
  citation: "text/x-bibliography",
};

/** The server makes every format but the badges. */
export type ExportFormat = keyof typeof EXPORT_FORMATS | BadgeFormat;

export const EXPORT_FORMAT_NAMES = [...Object.keys(EXPORT_FORMATS), ...BADGE_FORMATS] as readonly ExportFormat[];

export interface ExportOptions extends CallOptions {
  /** A citation's CSL style, such as `apa` or `ieee`. */
  style?: string;
  /** A citation's language, such as `de-DE`. */
  locale?: string;
}

/** A published record, or a draft with a reserved DOI, as text in another format. */
export async function exportRecord(
  session: Session,
  ref: RecordRef,
  format: ExportFormat,
  { style, locale, signal }: ExportOptions = {},
): Promise<string> {
  if (!EXPORT_FORMAT_NAMES.includes(format)) {
    throw new InputError("bad_format", `"${format}" is not an export format.`, {
      hint: `Choose from ${EXPORT_FORMAT_NAMES.join(", ")}.`,
    });
  }
  if (format === "badge" || format === "concept-badge") {
    // A draft with a reserved DOI has a badge too, so that a README can carry it before the record is published.
    return doiBadge(await locate(session, ref, ["published", "draft"], { signal }), format, session.http.url);
  }
  const record = await locate(session, ref, ["published", "draft"], { signal });
  if (!record.is_published && !doiOf(record)) {
    throw new NotFoundError("not_found", `${record.id} is a draft with no DOI, so it cannot be cited yet.`, {
      hint: "A draft has to be published first, or have its DOI reserved.",
    });
  }
  const url = link(record, "self");
  const query = format === "citation" ? { style: style ?? "apa", locale } : undefined;
  const request = { url, query, headers: { accept: EXPORT_FORMATS[format] }, signal };
  const { text } = await sessionFor(session, ref)
    .http.text(request)
    .catch((error) => {
      if (!(error instanceof InputError && error.status === 406)) throw error;
      throw new StateError("unsupported", `This server does not export records as ${format}.`, { status: 406 });
    });
  return EXPORT_FORMATS[format].endsWith("+csv") ? withoutFormulas(text) : text;
}

/** The server's CSV lets a title such as `=SUM(A1)` become a formula in a spreadsheet. This keeps every cell text. */
async function withoutFormulas(csv: string): Promise<string> {
  const [{ parse }, { stringify }] = await Promise.all([import("csv-parse/sync"), import("csv-stringify/sync")]);
  return stringify(parse(csv, { relax_column_count: true }), { escape_formulas: true });
}
