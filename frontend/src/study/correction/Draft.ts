import { api, body, byId, type ApiError } from "../../api/client";
import { Store } from "../Store";
import type { Edit } from "./Editor";

const RETRY_MS = 2000;
const CONFLICT = 409;

interface State {
  /** Edits that the server does not have yet. */
  unsent?: Edit[];
  problem?: string;
}

/** Keeps unsaved edits on the server. Until they are there, they wait in this tab's storage. */
export class Draft extends Store<State> {
  private revision = 0;
  private sending?: Promise<void>;
  private readonly key;

  constructor(
    private readonly version: string,
    user: string,
  ) {
    super({});
    this.key = `draft ${version} ${user}`;
  }

  async load(): Promise<Edit[]> {
    const kept = await body(api.GET("/api/segmentations/{id}/draft/", byId(this.version)));
    this.revision = kept.revision;
    const waiting = sessionStorage.getItem(this.key);
    if (!waiting) return kept.edits as Edit[];
    const { edits, conflicts } = JSON.parse(waiting) as { edits: Edit[]; conflicts: boolean };
    const mine = new Set(edits.map((edit) => JSON.stringify(edit)));
    const others = conflicts ? kept.edits.filter((edit) => !mine.has(JSON.stringify(edit))) : [];
    const both = [...(others as Edit[]), ...edits];
    this.keep(both);
    return both;
  }

  keep(edits: Edit[]): void {
    this.set({ unsent: edits });
    this.hold(false);
    void this.flush();
  }

  /** Resolves when the server has everything, or has failed to take it. */
  flush(): Promise<void> {
    return (this.sending ??= this.send().finally(() => (this.sending = undefined)));
  }

  /** For edits that have become a version. */
  forget(): void {
    sessionStorage.removeItem(this.key);
    this.set({ unsent: undefined, problem: undefined });
  }

  private async send() {
    try {
      for (let edits; (edits = this.state.unsent);) {
        const sent = { ...byId(this.version), body: { edits, revision: this.revision } };
        await body(api.PUT("/api/segmentations/{id}/draft/", sent));
        this.revision++;
        if (edits === this.state.unsent) this.forget();
      }
    } catch (error) {
      const { message, status } = error as ApiError;
      if (status === CONFLICT) this.hold(true);
      if (!status || status >= 500) setTimeout(() => void this.flush(), RETRY_MS);
      this.set({ problem: status === CONFLICT ? `${message} Reload to see both.` : message });
    }
  }

  private hold(conflicts: boolean) {
    try {
      sessionStorage.setItem(this.key, JSON.stringify({ edits: this.state.unsent, conflicts }));
    } catch {
      // They are too many for it, and an older copy must not be taken for them.
      sessionStorage.removeItem(this.key);
    }
  }
}
