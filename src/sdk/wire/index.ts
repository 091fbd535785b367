export type * from "./metadata.js";
export * from "./permissions.js";
export { link, optionalLink, type RepoRecord } from "./record.js";
export type { Community, Group, RepoRequest, User } from "./schemas.js";
