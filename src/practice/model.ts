/** What the practice repository keeps on disk. */

export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export interface StoredFile {
  /** Tells this entry from a later one with the same key. */
  id: string;
  key: string;
  created: string;
  completed: boolean;
  /** The name of its bytes in the work's folder. Versions share them. */
  blob?: string;
  /** The size and checksum that the entry shows. Until the commit, they are whatever the client claimed. */
  size?: number;
  checksum?: string;
  /** The size and checksum of the stream that really arrived. */
  received?: { size: number; checksum: string };
  multipart?: { parts: number; partSize: number };
  /** The file's own metadata. */
  metadata?: Json;
  /** A record's page leaves a hidden file out. */
  hidden?: boolean;
}

export interface Access {
  record: string;
  files: string;
  embargo: { active: boolean; until?: string | null; reason: string | null };
}

export type Pids = Record<string, { identifier?: string; provider?: string; client?: string }>;

/** A version's draft, or what is published of it. */
export interface Side {
  created: string;
  updated: string;
  revision: number;
  metadata: Json;
  customFields: Json;
  access: Access;
  pids: Pids;
  filesEnabled: boolean;
  defaultPreview?: string;
  order: string[];
  files: StoredFile[];
  /** The published revision whose files were unlocked in this draft. Publishing makes a new one, which locks them. */
  unlockedRevision?: number;
}

export interface Version {
  id: string;
  index: number;
  draft?: Side;
  published?: Side;
}

export interface SecretLink {
  id: string;
  created_at: string;
  expires_at?: string;
  permission: string;
  description: string;
  token: string;
}

export interface Grant {
  permission: string;
  subject: { id: string; type: string };
  origin: string;
}

export interface Submission {
  id: string;
  type: "community-submission" | "community-inclusion";
  status: "created" | "submitted" | "accepted" | "cancelled";
  created: string;
  updated: string;
  title: string;
  record: string;
  community: string;
  events: { id: string; created: string; type: "C" | "L"; payload: Json }[];
}

/** A record with all its versions, and what they share. Its id is the concept id. */
export interface Work {
  id: string;
  doi?: string;
  versions: Version[];
  links: SecretLink[];
  grants: Grant[];
  settings: Json;
  communities: string[];
  requests: Submission[];
  /** The id of the review request, while the first draft has one. */
  review?: string;
  /** The quotas that the owner asked for, oldest first. The last one holds for all versions. */
  quotas?: { id: string; created: string; record: string; gigabytes: number }[];
}

export function now(): string {
  return new Date().toISOString().replace("Z", "000+00:00");
}

export function today(): string {
  return now().slice(0, 10);
}

/** Notes a save. The real server's revision goes up by two each time. */
export function touch(side: Side): void {
  side.updated = now();
  side.revision += 2;
}

export function latestPublished(work: Work): Version | undefined {
  return work.versions.findLast((version) => version.published);
}

export function reviewOf(work: Work): Submission | undefined {
  return work.requests.find((request) => request.id === work.review);
}

export function filesAreLocked({ draft, published }: Version): boolean {
  return published !== undefined && draft?.unlockedRevision !== published.revision;
}

/** The bytes that a file takes up. Parts get their room at init, and a stream only once it has arrived. */
function storedBytes(file: StoredFile): number {
  return (file.completed || file.multipart ? file.size : file.received?.size) ?? 0;
}

export function totalBytes(files: readonly StoredFile[]): number {
  return files.reduce((sum, file) => sum + storedBytes(file), 0);
}
