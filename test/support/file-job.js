const FILE_OF_DRAFT = /\/draft\/files\/./;

/**
 * Committing a file starts a background job on the server, which saves the file's entry. A write to that file at the
 * same moment gets a 500 and changes nothing. The answer does not say why, so any write to a draft's file that gets a
 * 500 is sent once more. The second answer is returned, even if it is a 500 too.
 */
export async function retryAfterJobCollision({ method = "GET", url }, send) {
  const answer = await send();
  const mayHaveCollided = answer.status === 500 && method !== "GET" && FILE_OF_DRAFT.test(url);
  return mayHaveCollided ? send() : answer;
}
