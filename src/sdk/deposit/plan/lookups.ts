import { checkVocabularies, type VocabularyAnswers } from "../../endpoints/check-vocabularies.js";
import { getCommunity } from "../../endpoints/communities.js";
import type { Problem } from "../../errors.js";
import type { ShareInput } from "../../metadata/types.js";
import type { CallOptions, Session } from "../../session.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Community } from "../../wire/schemas.js";
import type { ShareStep } from "./share-steps.js";
import { planShares, type SharePlanOptions } from "./shares.js";

function askOnce<T>(answers: Map<string, Promise<T>>, question: string, ask: () => Promise<T>): Promise<T> {
  const known = answers.get(question);
  if (known) return known;
  const answer = ask();
  answers.set(question, answer);
  // A look-up that was started early may fail before anyone waits for it.
  answer.catch(() => {});
  return answer;
}

/** Questions to the server whose answers do not depend on the record. Each is asked once, however many deposits share it. */
export class Lookups {
  readonly #communities = new Map<string, Promise<Community>>();
  readonly terms: VocabularyAnswers = new Map();
  readonly #shares = new Map<string, Promise<ShareStep[]>>();

  constructor(private readonly session: Session) {}

  community(name: string, { signal }: CallOptions): Promise<Community> {
    return askOnce(this.#communities, name, () => getCommunity(this.session, name, { signal }));
  }

  /** The problems with the vocabulary ids that `body` has and `known` does not. */
  vocabularies(body: RecordBody, known: RecordBody, { signal }: CallOptions): Promise<Problem[]> {
    return checkVocabularies(this.session, body, { known, signal, answers: this.terms });
  }

  shares(record: RepoRecord | undefined, share: ShareInput, options: SharePlanOptions): Promise<ShareStep[]> {
    const ask = () => planShares(this.session, record, share, options);
    return record ? ask() : askOnce(this.#shares, JSON.stringify([share, options.willBePublished]), ask);
  }
}
