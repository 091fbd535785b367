import { stripVTControlCharacters } from "node:util";
import { decodeHTMLStrict } from "entities/decode";

/** What Windows-1252 has for the bytes 0x80 to 0x9F. */
const WINDOWS = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ";
/** How a continuation byte of UTF-8 looks when it is read as Windows-1252. */
const TAIL = `[\u00a0-\u00bf${WINDOWS}]`;
/** One character of UTF-8 that was read as Windows-1252, such as `Ã©` for `é`. */
const MISREAD = new RegExp(`[\u00c2-\u00df]${TAIL}|[\u00e0-\u00ef]${TAIL}{2}|[\u00f0-\u00f4]${TAIL}{3}`, "g");
const INVISIBLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what the server removes
  /[\u0000-\u0008\u000b\u000c\u000e-\u001f\u007f\u200b\u206a-\u206f\ufeff\ufff9-\ufffc\ufffe\uffff]/g;

/** Latin-1 text as the Windows-1252 that it nearly always is. */
function asWindows1252(text: string): string {
  return text.replace(/[\u0080-\u009f]/g, (c) => WINDOWS.charAt(c.charCodeAt(0) - 0x80));
}

/** The character that a misread run stood for, or the run itself if it stood for none. */
function reread(run: string): string {
  const bytes = [...run].map((c) => (WINDOWS.includes(c) ? 0x80 + WINDOWS.indexOf(c) : c.charCodeAt(0)));
  const text = Buffer.from(bytes).toString();
  return text.includes("\ufffd") ? run : text;
}

/** Repeats a mending, since text can have been damaged more than once. */
function untilStable(text: string, step: (text: string) => string): string {
  let current = text;
  for (let round = 0; round < 8; round++) {
    const next = step(current);
    if (next === current) break;
    current = next;
  }
  return current;
}

/** The server's mending of single characters: controls go, quotes are straightened, ligatures and wide forms split. */
export function mendCharacters(text: string): string {
  if (/^[ -~\n]*$/.test(text)) return text;
  const decoded = untilStable(text, (part) => asWindows1252(part).replace(MISREAD, reread));
  return stripVTControlCharacters(decoded)
    .replace(INVISIBLE, "")
    .replace(/[\u0132\u0133\u0149\u01c4-\u01cc\u01f1-\u01f3\ufb00-\ufb06\uff01-\uffee]/g, (c) => c.normalize("NFKC"))
    .replace(/[\u02bc\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .normalize("NFC");
}

/** The server reads `&amp;` as `&` even in plain text, on every line before the first that holds a `<`. */
export function mendEntities(text: string): string {
  if (!text.includes("&")) return text;
  const tag = text.indexOf("<");
  const end = tag < 0 ? text.length : text.lastIndexOf("\n", tag) + 1;
  return untilStable(text.slice(0, end), decodeHTMLStrict) + text.slice(end);
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && !textKey(value));
}

/** A form of a plain text that is the same before and after the server has rewritten it. */
export function textKey(text: string): string {
  const needsMending = /[^\w .,-]|^ | $| {2}/.test(text);
  if (!needsMending) return text;
  return untilStable(text, (part) => mendCharacters(mendEntities(part)))
    .replace(/\s+/g, " ")
    .trim();
}
