import type { Schema } from "../../api/client";
import { centreOf, type Lesion, type Version } from "../series";
import { Store } from "../Store";
import type { Grid } from "../viewer/Grid";
import { Labels, LESION, LIVER, type Run } from "../viewer/Labels";
import { rounded } from "../viewer/vectors";
import { Draft } from "./Draft";
import { connected, joined } from "./runs";

export type Edit = Schema<"Edit">;

interface Step {
  edit: Edit;
  /** What its voxels held. */
  before: Uint8Array;
}

interface State {
  ready: boolean;
  error?: Error;
  /** While a stroke or a save is under way, nothing else may change the labels. */
  busy: boolean;
  done: Step[];
  undone: Edit[];
}

/** One version's labels, and a person's unsaved edits to them. */
export class Editor extends Store<State> {
  readonly labels;
  readonly draft;

  constructor(
    readonly version: Version,
    grid: Grid,
    user: string,
  ) {
    super({ ready: false, busy: false, done: [], undone: [] });
    this.labels = new Labels(version, grid);
    this.draft = new Draft(version.id, user);
  }

  get edits(): Edit[] {
    return this.state.done.map(({ edit }) => edit);
  }

  get free(): boolean {
    return this.state.ready && !this.state.busy;
  }

  async load(): Promise<void> {
    try {
      const [edits] = await Promise.all([this.draft.load(), this.labels.load()]);
      const { slices, error } = this.labels.state;
      if (slices.length) this.set({ ready: true, done: edits.map((edit) => this.apply(edit)) });
      else this.set({ error });
    } catch (error) {
      this.set({ error: error as Error });
    }
  }

  /** Shows a stroke as it is made, and then records it as one edit. */
  stroke(label: number) {
    const dabs: [Run[], Uint8Array][] = [];
    this.set({ busy: true });
    return {
      add: (runs: Run[]) => void (runs.length && dabs.push([runs, this.labels.write(runs, label)])),
      end: () => {
        for (const dab of dabs) this.labels.write(...dab);
        this.set({ busy: false });
        this.paint(label, joined(dabs.flatMap(([runs]) => runs)));
      },
    };
  }

  paint(label: number, runs: Run[]): void {
    if (runs.length) this.record({ label, runs, verdict: null, lesion: null });
  }

  verdictOn(lesion: Lesion): Edit["verdict"] {
    const given = this.edits.findLast((edit) => edit.lesion === lesion.number);
    return given?.verdict ?? (lesion.accepted ? "accept" : null);
  }

  /** Whether it could be done now. */
  judge(lesion: Lesion, verdict: "accept" | "reject"): boolean {
    const [centre, before] = [centreOf(lesion), this.verdictOn(lesion)];
    if (!this.free || !centre) return false;
    if (verdict === before) return true;
    const given = { verdict, lesion: lesion.number };
    if (verdict === "reject") {
      const runs = connected(this.labels, rounded(this.labels.grid.toIndex(centre)), LESION);
      this.record({ label: LIVER, runs, ...given });
    } else {
      const rejection = this.edits.findLast((edit) => edit.lesion === lesion.number);
      this.record({ label: LESION, runs: rejection?.runs ?? [], ...given });
    }
    return true;
  }

  undo(steps = 1): void {
    if (!this.free) return;
    const [done, undone] = [[...this.state.done], [...this.state.undone]];
    for (const { edit, before } of done.splice(-steps).reverse()) {
      this.labels.write(edit.runs, before);
      undone.push(edit);
    }
    this.change(done, undone);
  }

  redo(): void {
    const edit = this.state.undone.at(-1);
    if (edit && this.free) this.record(edit, this.state.undone.slice(0, -1));
  }

  private apply(edit: Edit): Step {
    return { edit, before: this.labels.write(edit.runs, edit.label) };
  }

  private record(edit: Edit, undone: Edit[] = []) {
    this.change([...this.state.done, this.apply(edit)], undone);
  }

  private change(done: Step[], undone: Edit[]) {
    this.set({ done, undone });
    this.draft.keep(this.edits);
  }
}
