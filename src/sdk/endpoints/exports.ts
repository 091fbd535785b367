import { InputError } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import { link } from "../wire/record.js";
import { locate, type RecordRef, sessionFor } from "./locate.js";

/** The media type of each export. */
export const EXPORT_FORMATS = {
  "datacite-json": "application/vnd.datacite.datacite+json",
  "datacite-xml": "application/vnd.datacite.datacite+xml",
  bibtex: "application/x-bibtex",
  csl: "application/vnd.citationstyles.csl+json",
  "json-ld": "application/ld+json",
  "dublin-core": "application/x-dc+xml",
  marcxml: "application/marcxml+xml",
  citation: "text/x-bibliography",
};

export type ExportFormat = keyof typeof EXPORT_FORMATS;

export interface ExportOptions extends CallOptions {
  /** A citation's CSL style, such as `apa` or `ieee`. */
  style?: string;
  /** A citation's language, such as `de-DE`. */
  locale?: string;
}

/** A published record as text in another format. */
export async function exportRecord(
  session: Session,
  ref: RecordRef,
  format: ExportFormat,
  { style, locale, signal }: ExportOptions = {},
): Promise<string> {
  if (!Object.hasOwn(EXPORT_FORMATS, format)) {
    throw new InputError("bad_format", `"${format}" is not an export format.`, {
      hint: `Choose from ${Object.keys(EXPORT_FORMATS).join(", ")}.`,
    });
  }
  const url = link(await locate(session, ref, ["published"], { signal }), "self");
  const query = format === "citation" ? { style: style ?? "apa", locale } : undefined;
  const request = { url, query, headers: { accept: EXPORT_FORMATS[format] }, signal };
  return (await sessionFor(session, ref).http.text(request)).text;
}
