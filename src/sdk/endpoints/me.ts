import * as z from "zod";
import type { CallOptions, Session } from "../session.js";
import { Id } from "../wire/record.js";

const MeSchema = z.looseObject({ id: Id, email: z.string().nullish() });

/** The token's user. */
export type Me = z.infer<typeof MeSchema>;

export function whoAmI(session: Session, { signal }: CallOptions = {}): Promise<Me> {
  return session.http.json({ url: "/api/me", signal }, MeSchema);
}
