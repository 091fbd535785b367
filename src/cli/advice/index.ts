import { BATCH_ADVICE } from "./batch.js";
import { CONNECTION_ADVICE } from "./connection.js";
import { DEPOSIT_ADVICE } from "./deposit.js";
import { DOWNLOAD_ADVICE } from "./download.js";
import { FORMATS_ADVICE } from "./formats.js";
import { METADATA_ADVICE } from "./metadata.js";
import { SHARING_ADVICE } from "./sharing.js";
import type { Advisable } from "./table.js";
import { UPLOAD_ADVICE } from "./upload.js";

const TABLES = [
  CONNECTION_ADVICE,
  DEPOSIT_ADVICE,
  METADATA_ADVICE,
  FORMATS_ADVICE,
  UPLOAD_ADVICE,
  DOWNLOAD_ADVICE,
  SHARING_ADVICE,
  BATCH_ADVICE,
];

/** The SDK's hints name its options and methods. This gives the same advice with flags and commands. */
export function adviceFor({ code, hint, params = {} }: Advisable): string | undefined {
  for (const table of TABLES) {
    const entry = table[code];
    const advice = typeof entry === "function" ? entry(params) : entry;
    if (advice !== undefined) return advice;
  }
  return hint;
}

/** A notice as one line, followed by its advice if it has any. */
export function noticeText(notice: Advisable & { message: string }): string {
  const advice = adviceFor(notice);
  return advice ? `${notice.message} ${advice}` : notice.message;
}
