/** An error, a refusal or a notice of the SDK. */
export interface Advisable {
  code: string;
  hint?: string;
  params?: Record<string, string | number>;
}

/**
 * What a person at the command line should do next, by code. A function that returns `undefined` keeps the SDK's
 * own hint.
 */
export type AdviceTable = Record<string, string | ((params: Record<string, string | number>) => string | undefined)>;
