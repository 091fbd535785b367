// A table that `pull` wrote has a column `pulled`, which holds a short digest of each field as the server had it then.
// So on any machine a batch can tell an edit in the table from a change on the server.

/** Stands in the cell of a value that a cell cannot hold. It leaves the field as the server has it. */
export const KEPT_AS_IT_IS = "(kept as it is)";

const DIGEST_LENGTH = 8;

export const shortDigest = (digest: string) => digest.slice(0, DIGEST_LENGTH);

export function pulledCell(digests: Record<string, string>): string {
  return Object.entries(digests)
    .map(([field, digest]) => `${field.replace(/^metadata\./, "")}=${shortDigest(digest)}`)
    .join(" ");
}

/** It is `undefined` if the cell has been damaged. */
export function digestsInCell(text: string): Record<string, string> | undefined {
  const pairs = text.split(/\s+/).map((pair) => /^(\S+)=([\w-]{8})$/.exec(pair) ?? []);
  if (pairs.some((pair) => pair.length === 0)) return undefined;
  return Object.fromEntries(
    pairs.map(([, name = "", digest = ""]) => [name.includes(".") ? name : `metadata.${name}`, digest]),
  );
}

/** What a spreadsheet would take for a number, a date or a time when it opens a CSV file, and then write differently. */
const WOULD_BE_CONVERTED =
  /^(?![1-9]\d{0,9}$)[\s(.$€]*\d[\d\s.,:/%eETZ()+-]*([ap]m)?$|^(\d+[\s./-]+)?[a-z]{3,9}[\s.,/-]*\d[\d\s,/-]*$|^\d+[\s./-]+[a-z]{3,9}$|^(true|false)$/i;
const MONTH = /jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec/i;

/** A value as the cell of a pulled table. An apostrophe in front keeps it from being read as anything but this text. */
export function guardedCell(text: string, { isCsv }: { isCsv: boolean }): string {
  const isOtherWord = /[a-z]{3}/i.test(text) && !MONTH.test(text) && !/^(true|false)$/i.test(text);
  const spreadsheetChangesIt = /^\s*[=+\-@＝＋－＠]/.test(text) || (WOULD_BE_CONVERTED.test(text) && !isOtherWord);
  const weWouldMisreadIt = /^('|#|null$|\d([.,]\d+)?E\+\d\d$)/.test(text) || text === KEPT_AS_IT_IS;
  return weWouldMisreadIt || (isCsv && spreadsheetChangesIt) ? `'${text}` : text;
}
