import { z } from "zod";
import type { Problem } from "../errors.js";
import type { Session } from "../session.js";

const KIND = "dropped";
const Marks = z.array(z.object({ field: z.string(), message: z.string() }));

/** Whether a dotted path names `field` or something inside it. */
export function within(path: string, field: string): boolean {
  return path === field || path.startsWith(`${field}.`);
}

/** What the server left out of this machine's saves of a draft. Nothing on the server shows it afterwards. */
export async function droppedFrom(session: Session, draftId: string): Promise<Problem[]> {
  const marks = (await session.state.read(KIND, [draftId], Marks)) ?? [];
  return marks.map((mark) => ({ ...mark, severity: "error" }));
}

/** Forgets the marks on the `settled` fields, or on all, and adds `dropped`. */
export async function noteDropped(
  session: Session,
  draftId: string,
  dropped: readonly Problem[],
  settled?: readonly string[],
): Promise<void> {
  const before = await droppedFrom(session, draftId);
  const open = settled ? before.filter((mark) => !settled.some((field) => within(mark.field, field))) : [];
  if (dropped.length === 0 && open.length === before.length) return;
  const marks = [...open, ...dropped].map(({ field, message }) => ({ field, message }));
  await (marks.length > 0 ? session.state.write(KIND, [draftId], marks) : session.state.remove(KIND, [draftId]));
}
