const FILE_OF_DRAFT = /\/draft\/files\/./;

/**
 * A commit starts a background job that saves the file's entry. A write to that file which collides with the job is
 * answered with a 500 and changes nothing. So this calls `send` once more after a 500 to such a write. A 500 with
 * another cause comes again, and is returned.
 */
export async function sendPastFileJob({ method = "GET", url }, send) {
  const answer = await send();
  const mayHaveCollided = answer.status === 500 && method !== "GET" && FILE_OF_DRAFT.test(url);
  return mayHaveCollided ? send() : answer;
}
