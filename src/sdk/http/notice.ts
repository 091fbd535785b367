/** Something that a person watching should be told, such as a wait or a retry. */
export interface Notice {
  code: string;
  message: string;
  /** What to do about it, if anything. */
  hint?: string;
  params?: Record<string, string | number>;
}
