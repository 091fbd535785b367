import { z } from "zod";
import type { StateStore } from "../../../sdk/index.js";
import { isObject } from "./paths.js";
import { type EditorState, isDirty } from "./state.js";
import type { Work } from "./work.js";

const KIND = "unsaved";
const PAUSE_MS = 250;

const WorkSchema = z.custom<Work>((value) => isObject(value) && isObject(value.metadata));
const UnsavedSchema = z.object({
  at: z.string(),
  base: WorkSchema,
  work: WorkSchema,
  names: z.record(z.string(), z.string()),
  uploads: z.array(z.object({ key: z.string(), path: z.string(), zip: z.boolean() })),
});

/** What an earlier run left unsaved, with what it started from, so that it can be merged with what came since. */
export type Unsaved = z.infer<typeof UnsavedSchema>;

export function unsavedOf(state: EditorState, names: ReadonlyMap<string, string>): Unsaved | undefined {
  const uploads = state.files.flatMap(({ key, local }) =>
    local ? [{ key, path: local.path, zip: local.kind === "zip" }] : [],
  );
  if (!isDirty(state) && uploads.length === 0) return undefined;
  return {
    at: new Date().toISOString(),
    base: state.base,
    work: state.work,
    names: Object.fromEntries(names),
    uploads,
  };
}

/** Keeps unsaved work on disk as it is made, since a dropped line or a killed process gives no time to do it then. */
export class Recovery {
  #pending: (() => { key: string[]; unsaved?: Unsaved }) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #writing = Promise.resolve();

  constructor(
    private readonly store: StateStore,
    private key: string[],
    private readonly onFailure: (error: unknown) => void,
  ) {}

  read(): Promise<Unsaved | undefined> {
    return this.store.read(KIND, this.key, UnsavedSchema);
  }

  /** Writes soon. The key changes when a new draft gets its id. */
  keep(snapshot: () => { key: string[]; unsaved?: Unsaved }): void {
    this.#pending = snapshot;
    this.#timer ??= setTimeout(() => this.flush(), PAUSE_MS);
  }

  discard(): Promise<void> {
    this.#pending = () => ({ key: this.key });
    return this.flush();
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    const snapshot = this.#pending?.();
    [this.#timer, this.#pending] = [undefined, undefined];
    if (!snapshot) return this.#writing;
    const [earlier, { key, unsaved }] = [this.key, snapshot];
    this.key = key;
    this.#writing = this.#writing
      .then(async () => {
        await (unsaved ? this.store.write(KIND, key, unsaved) : this.store.remove(KIND, key));
        if (earlier.join() !== key.join()) await this.store.remove(KIND, earlier);
      })
      .catch(this.onFailure);
    return this.#writing;
  }
}
