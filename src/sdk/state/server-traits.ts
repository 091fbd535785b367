import * as z from "zod";
import { RepoError } from "../errors.js";
import type { Session } from "../session.js";

/** Servers are upgraded and reconfigured, so what was learnt about one is trusted for a day. */
const TRUSTED_MS = 86_400_000;
const STATE_KIND = "servers";

const StoredTrait = z.object({ value: z.number(), learntAt: z.number() });

/** A number that no call reports, and that is learnt from how the server answers. */
export type ServerTrait = "release" | `largest page of ${string}`;

/** What each client knows already, so that it reads a state file at most once. */
const knownTraits = new WeakMap<Session["state"], Map<ServerTrait, Promise<number | undefined>>>();

function traitsOf({ state }: Session): Map<ServerTrait, Promise<number | undefined>> {
  const traits = knownTraits.get(state) ?? new Map();
  knownTraits.set(state, traits);
  return traits;
}

/** A trait can always be learnt again, so a state folder that cannot be used is no reason to fail. */
function ignoreUnusableState(error: unknown): undefined {
  if (error instanceof RepoError) return undefined;
  throw error;
}

async function readStoredTrait({ state }: Session, trait: ServerTrait): Promise<number | undefined> {
  const stored = await state.read(STATE_KIND, [trait], StoredTrait).catch(ignoreUnusableState);
  const isRecent = stored !== undefined && Math.abs(Date.now() - stored.learntAt) < TRUSTED_MS;
  return isRecent ? stored.value : undefined;
}

/** What this run, or one within the last day, learnt about the server. It makes no request. */
export function recallTrait(session: Session, trait: ServerTrait): Promise<number | undefined> {
  const traits = traitsOf(session);
  const value = traits.get(trait) ?? readStoredTrait(session, trait);
  traits.set(trait, value);
  return value;
}

export async function rememberTrait(session: Session, trait: ServerTrait, value: number): Promise<void> {
  traitsOf(session).set(trait, Promise.resolve(value));
  await session.state.writeCache(STATE_KIND, [trait], { value, learntAt: Date.now() }).catch(ignoreUnusableState);
}
