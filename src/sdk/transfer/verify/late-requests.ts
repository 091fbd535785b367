import { sleep } from "../../http/retry.js";
import type { CallOptions, Session } from "../../session.js";
import { UploadNotes } from "./upload-notes.js";

/** How long a gateway is taken to hold a request at most. It is nginx's default for each of its timeouts. */
const LATE_REQUEST_MS = 60_000;

/**
 * A stream or a deletion that got no answer may still reach the server, and then deletes the finished file of that name.
 * This waits until that is unlikely, and returns whether it had to, in which case the draft has to be read again.
 */
export async function waitForLateRequests(session: Session, draftId: string, { signal }: CallOptions) {
  const unansweredAt = await new UploadNotes(session.state, draftId).unansweredAt();
  if (unansweredAt === undefined) return false;
  // A caller who allows only short waits after a failure gets no longer one here.
  const fullWaitMs = Math.min(LATE_REQUEST_MS, session.http.longestWaitMs);
  const waitMs = Math.min(unansweredAt + fullWaitMs - Date.now(), fullWaitMs);
  if (waitMs <= 0) return false;
  const seconds = Math.ceil(waitMs / 1000);
  session.notify({
    code: "late_request",
    message: `A request for one of the files got no answer, and could still delete it. Looking again in ${seconds} s.`,
    params: { seconds },
  });
  await sleep(waitMs, signal);
  return true;
}
