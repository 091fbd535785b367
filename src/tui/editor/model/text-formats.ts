import { normalDate } from "../../../sdk/metadata/values/dates.js";
import { htmlToText, lineToHtml } from "../../../sdk/metadata/values/html.js";
import { normalIdentifier } from "../../../sdk/metadata/values/identifiers.js";
import type { FieldOf, TextFormat } from "./fields.js";
import { isObject, listAt, textAt, valueAt, withValue } from "./paths.js";

interface Codec {
  read(value: unknown): string;
  /** `before` is the value that the text replaces, of which it may show only a part. */
  write(text: string, before: unknown): unknown;
}

const asText = (value: unknown) => textAt(value, "");
const languageOf = (texts: unknown) => (isObject(texts) && !("en" in texts) && Object.keys(texts)[0]) || "en";

const CODECS: Record<Extract<TextFormat, string>, Codec> = {
  plain: { read: asText, write: (text) => text },
  // What is no number stays text, so that the check can say what is wrong with it.
  number: { read: asText, write: (text) => (text !== "" && Number.isFinite(Number(text)) ? Number(text) : text) },
  date: { read: asText, write: (text) => normalDate(text) },
  htmlLine: { read: (html) => htmlToText(asText(html)), write: (text) => lineToHtml(text) },
  translated: {
    read: (texts) => textAt(texts, languageOf(texts)),
    write: (text, texts) => withValue(texts, languageOf(texts), text),
  },
  // People write the latitude first, and GeoJSON the longitude. Any other shape shows its name and stays as it is.
  point: {
    read: (geometry) =>
      textAt(geometry, "type") === "Point"
        ? listAt(geometry, "coordinates").toReversed().join(", ")
        : textAt(geometry, "type"),
    write: (text) =>
      text && {
        type: "Point",
        coordinates: text
          .split(/[\s,;]+/)
          .map(Number)
          .reverse(),
      },
  },
};

function identifierCodec(scheme: string): Codec {
  const place = (list: readonly unknown[]) => list.findIndex((entry) => textAt(entry, "scheme") === scheme);
  return {
    read: (value) => textAt(listAt(value, "")[place(listAt(value, ""))], "identifier"),
    write(text, before) {
      const list = listAt(before, "");
      const entry = text ? [{ scheme, identifier: normalIdentifier(scheme, text) }] : [];
      return place(list) < 0 ? [...list, ...entry] : list.toSpliced(place(list), 1, ...entry);
    },
  };
}

const codecOf = (format: TextFormat) => (typeof format === "string" ? CODECS[format] : identifierCodec(format.scheme));

export function textOf(field: FieldOf<"text">, owner: unknown): string {
  return codecOf(field.format).read(valueAt(owner, field.path));
}

/** `owner` with the field set from typed text. The text that it showed before changes nothing, not even a space. */
export function withText<T>(field: FieldOf<"text">, owner: T, text: string): T {
  if (text === textOf(field, owner)) return owner;
  return withValue(owner, field.path, codecOf(field.format).write(text.trim(), valueAt(owner, field.path)));
}
