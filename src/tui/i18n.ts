import { createInstance, type ResourceLanguage } from "i18next";
import { plainLine } from "../sdk/text.js";
import { drawable } from "./drawable.js";
import type common from "./locales/en_US/common.json";
import type editor from "./locales/en_US/editor.json";

const ENGLISH = "en_US";
const CATALOGUES = ["common", "editor"];

type Singular<Key> = Key extends `${infer Stem}_${"one" | "other"}` ? Stem : Key;
type Paths<Node> = {
  [Key in keyof Node & string]: Node[Key] extends string ? Singular<Key> : `${Key}.${Paths<Node[Key]>}`;
}[keyof Node & string];

/** Every key of the English catalogues. */
export type TextKey = Paths<typeof common> | `editor:${Paths<typeof editor>}`;
export type TextParams = Record<string, string | number | undefined>;

let catalogue = createInstance();
let formats = "en-US";

/** Both written forms of Norwegian use the catalogue `no`, as they do on the server. */
const SHARED_CATALOGUES: Record<string, string> = { nb: "no", nn: "no" };

/** Turns `pt_BR.UTF-8@euro` into `pt-BR`. `C`, `POSIX` and whatever names no language give `undefined`. */
function languageTag(locale: string): string | undefined {
  const tag = locale.replace(/[.@].*/, "").replaceAll("_", "-");
  try {
    return /^[a-z]{2,3}(-|$)/i.test(tag) ? new Intl.Locale(tag).baseName : undefined;
  } catch {
    return undefined;
  }
}

/** The language whose catalogue serves a tag. */
function catalogueLanguage(tag: string): string {
  const { language } = new Intl.Locale(tag);
  return SHARED_CATALOGUES[language] ?? language;
}

/** The first of these that is set decides, as POSIX has it: `LC_ALL=C` means English whatever `LANG` says. */
export function chooseLocale(asked: (string | undefined)[], env: Record<string, string | undefined>): string {
  return languageTag([...asked, env.LC_ALL, env.LC_MESSAGES, env.LANG].find(Boolean) ?? "") ?? "en-US";
}

/** The folders to look in, best first. The usual region of a script is among them, so `zh-Hant` finds `zh_TW`. */
export function localeFolders(tag: string): string[] {
  const language = catalogueLanguage(tag);
  const { script, region } = new Intl.Locale(tag).maximize();
  const usualRegion = new Intl.Locale(language, { script }).maximize().region;
  return [...new Set([`${language}_${region}`, language, `${language}_${usualRegion}`, ENGLISH])];
}

/** Whether the screens can be shown in the language that `locale` names. `C` and `POSIX` name English. */
export async function isKnownLocale(locale: string): Promise<boolean> {
  if (/^(C|POSIX)([.@]|$)/.test(locale)) return true;
  const tag = languageTag(locale);
  if (tag === undefined) return false;
  const ownFolders = localeFolders(tag).filter((folder) => folder.split("_")[0] === catalogueLanguage(tag));
  const found = await Promise.all(ownFolders.map(readFolder));
  return found.some((texts) => Object.keys(texts).length > 0);
}

/** A tag as the server names its language, for vocabularies in that language. */
export function serverLocale(tag: string): string {
  const { language, script } = new Intl.Locale(tag).maximize();
  if (language === "zh") return script === "Hant" ? "zh-TW" : "zh-CN";
  return SHARED_CATALOGUES[language] ?? tag;
}

async function readFolder(folder: string): Promise<ResourceLanguage> {
  const found: ResourceLanguage = {};
  for (const name of CATALOGUES) {
    try {
      found[name] = (await import(`./locales/${folder}/${name}.json`)).default;
    } catch {
      // There is no such translation, so the next folder answers.
    }
  }
  return found;
}

/** Loads one locale and its fallbacks, and no other. */
export async function loadLocale(tag: string): Promise<void> {
  const folders = await Promise.all(
    localeFolders(tag).map(async (folder) => [folder.replace("_", "-"), await readFolder(folder)] as const),
  );
  const present = folders.filter(([, texts]) => Object.keys(texts).length > 0);
  const languages = present.map(([language]) => language);
  catalogue = createInstance();
  await catalogue.init({
    lng: languages[0],
    fallbackLng: languages,
    load: "currentOnly",
    resources: Object.fromEntries(present),
    ns: CATALOGUES,
    defaultNS: "common",
    interpolation: { escapeValue: false },
  });
  // English sentences do not get dates in a language that has no catalogue.
  formats = languages[0]?.split("-")[0] === catalogueLanguage(tag) ? tag : "en-US";
}

function options(params: TextParams) {
  const plain = Object.entries(params).map(([name, v]) => [name, typeof v === "string" ? plainLine(v) : v]);
  return { replace: Object.fromEntries(plain), count: typeof params.count === "number" ? params.count : undefined };
}

/** A text in the user's language. `count` picks the plural form. Call it while drawing, never while a module loads. */
export function t(key: TextKey, params: TextParams = {}): string {
  return drawable(catalogue.t(key, options(params)));
}

/** A text whose key comes from data, such as an error's code. `undefined` if there is none, or it needs other values. */
export function textByCode(key: string, params: TextParams = {}): string | undefined {
  if (!catalogue.exists(key, options(params))) return undefined;
  let complete = true;
  const missingInterpolationHandler = () => {
    complete = false;
    return "";
  };
  const text = catalogue.t(key, { ...options(params), missingInterpolationHandler });
  return complete ? drawable(text) : undefined;
}

const formatters = new Map<string, unknown>();

/** Making a formatter takes far longer than using one, and a list uses one for each row. */
function formatter<F, O>(Kind: new (locale: string, options?: O) => F, options?: NoInfer<O>): F {
  const key = JSON.stringify([Kind.name, formats, options]);
  if (!formatters.has(key)) formatters.set(key, new Kind(formats, options));
  return formatters.get(key) as F;
}

/** The two or three letters of the language that the texts are in. */
export function uiLanguage(): string {
  return catalogueLanguage(formats);
}

export function showNumber(value: number): string {
  return formatter(Intl.NumberFormat).format(value);
}

const SIZE_UNITS = ["byte", "kilobyte", "megabyte", "gigabyte", "terabyte", "petabyte"];

/** A size in decimal units. */
export function showSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes * 1.00005, 1)) / 3), SIZE_UNITS.length - 1);
  const unit = { unit: SIZE_UNITS[power], unitDisplay: power === 0 ? "long" : "short" } as const;
  return formatter(Intl.NumberFormat, { style: "unit", ...unit, maximumFractionDigits: 1 }).format(
    bytes / 1000 ** power,
  );
}

/** The server writes some times without their zone, which is UTC. */
function instant(iso: string): Date {
  return new Date(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
}

/** A day. One given without a time is that day in every time zone. What is no date stays as it is. */
export function showDate(iso: string): string {
  const date = instant(iso);
  if (!/^\d{4}-\d\d-\d\d(T|$)/.test(iso) || Number.isNaN(date.getTime())) return plainLine(iso);
  const timeZone = iso.includes("T") ? undefined : "UTC";
  return formatter(Intl.DateTimeFormat, { dateStyle: "medium", timeZone }).format(date);
}

const SECONDS_IN = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };

/** A time as its distance from now, such as "3 days ago". */
export function showAgo(iso: string, now = Date.now()): string {
  const seconds = (instant(iso).getTime() - now) / 1000;
  if (Number.isNaN(seconds)) return plainLine(iso);
  const [unit, length] = Object.entries(SECONDS_IN).find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return length === undefined
    ? formatter(Intl.RelativeTimeFormat, { numeric: "auto" }).format(0, "second")
    : formatter(Intl.RelativeTimeFormat).format(Math.trunc(seconds / length), unit as keyof typeof SECONDS_IN);
}

/** Items joined as in a sentence: "a, b and c". */
export function showList(items: readonly string[]): string {
  return formatter(Intl.ListFormat).format(items.map(plainLine));
}

/** A length of time, such as "6 months". */
export function showSpan(amount: number, unit: "day" | "month" | "year"): string {
  return formatter(Intl.NumberFormat, { style: "unit", unit, unitDisplay: "long" }).format(amount);
}
