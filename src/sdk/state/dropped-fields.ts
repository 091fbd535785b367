import * as z from "zod";
import type { Problem } from "../errors.js";
import type { Session, WritingSession } from "../session.js";

const KIND = "dropped";
const DroppedFields = z.array(z.object({ field: z.string(), message: z.string() }));

/** Whether a dotted path names `field` or something inside it. */
export function within(path: string, field: string): boolean {
  return path === field || path.startsWith(`${field}.`);
}

/** What the server left out of this machine's saves of a draft. Nothing on the server shows it afterwards. */
export async function droppedFrom(session: Session, draftId: string): Promise<Problem[]> {
  const fields = (await session.state.read(KIND, [draftId], DroppedFields)) ?? [];
  return fields.map((dropped) => ({ ...dropped, severity: "error" }));
}

/** Remembers the `dropped` fields. Those that were dropped earlier are forgotten: the `settled` ones, or else all. */
export async function noteDropped(
  session: WritingSession,
  draftId: string,
  dropped: readonly Problem[],
  settled?: readonly string[],
): Promise<void> {
  const before = await droppedFrom(session, draftId);
  const open = settled ? before.filter((problem) => !settled.some((field) => within(problem.field, field))) : [];
  if (dropped.length === 0 && open.length === before.length) return;
  const fields = [...open, ...dropped].map(({ field, message }) => ({ field, message }));
  await (fields.length > 0 ? session.state.write(KIND, [draftId], fields) : session.state.remove(KIND, [draftId]));
}
