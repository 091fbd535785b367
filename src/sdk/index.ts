/** All that the command line and the terminal UI may use. The package exports the part of it in `src/index.ts`. */

export * from "./batch/index.js";
export * from "./batch/mirror/index.js";
export * from "./client.js";
export type * from "./custom-fields.js";
export * from "./deposit/index.js";
export { describeShare, type ShareStep } from "./deposit/plan/shares.js";
export * from "./endpoints/index.js";
export type { ApiBody, StreamedApiAnswer } from "./endpoints/raw.js";
export * from "./errors.js";
export * from "./folders.js";
export { groupBy } from "./group-by.js";
export { redact, serverUrl } from "./http/address.js";
export type { Notice, RequestLog } from "./http/http.js";
export { sleep } from "./http/retry.js";
export { inParallel } from "./in-parallel.js";
export * from "./metadata/index.js";
export * from "./profile.js";
export type * from "./release/types.js";
export * from "./resources/index.js";
export * from "./rules/index.js";
export type { CallOptions, ClientOptions, Session } from "./session.js";
export { type Lock, lockFolder } from "./state/lock.js";
export { renameFile } from "./state/rename.js";
export { StateStore } from "./state/store.js";
export * from "./text.js";
export * from "./transfer/index.js";
export * from "./wire/index.js";
