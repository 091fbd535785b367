import type { Problem } from "../errors.js";
import { bodyForRelease, releaseProblems } from "../metadata/fields/releases.js";
import { OLDEST_RELEASE } from "../rules/releases.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import { releaseForDecision } from "./release.js";

export interface FittedBody {
  /** The body in the form that this server takes. */
  body: RecordBody;
  /** What this server is too old for. */
  problems: Problem[];
}

/** Fits a record's body to the server's release. The server is asked only if the body would differ on an old one. */
export async function fitToRelease(session: Session, body: RecordBody, options: CallOptions = {}): Promise<FittedBody> {
  const suitsEveryRelease =
    releaseProblems(body, OLDEST_RELEASE).length === 0 && bodyForRelease(body, OLDEST_RELEASE) === body;
  // Every field that the field table knows has existed since InvenioRDM 13.
  const release = suitsEveryRelease ? undefined : await releaseForDecision(session, 13, options);
  if (release === undefined) return { body, problems: [] };
  return { body: bodyForRelease(body, release), problems: releaseProblems(body, release) };
}
