// The exported functions that need no client. Like its methods, they check the kinds of their arguments.
import * as checking from "./deposit/inspect/check-record.js";
import * as bodies from "./metadata/body.js";
import type { RecordSource } from "./metadata/types.js";
import * as profiles from "./profile.js";
import { checkArguments, options } from "./resources/arguments/check.js";
import { object, oneOrMore, optional, recordSource, text } from "./resources/arguments/kinds.js";
import type { RecordBody } from "./wire/metadata.js";
import type { RepoRecord } from "./wire/record.js";

/** Checks metadata as a first deposit would, and reports every problem at once. It needs no server. */
export async function checkRecord(
  sources: RecordSource | readonly RecordSource[],
  checkOptions: checking.CheckOptions = {},
): Promise<checking.CheckResult> {
  checkArguments("checkRecord", [oneOrMore(recordSource), options], [sources, checkOptions]);
  return checking.checkRecord([sources].flat(), checkOptions);
}

/** Turns a record that was read into the body that `drafts.save` takes. */
export function toBody(record: RepoRecord): RecordBody {
  checkArguments("toBody", [object], [record]);
  return bodies.toBody(record);
}

/** The stock settings, then those that are known of the server at `url`, then the caller's. */
export function profileFor(url: string | undefined, overrides: Partial<profiles.Profile> = {}): profiles.Profile {
  checkArguments("profileFor", [optional(text), object], [url, overrides]);
  return profiles.profileFor(url, overrides);
}
