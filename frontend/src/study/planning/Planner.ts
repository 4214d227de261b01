import { api, body, byId, type Schema } from "../../api/client";
import type { Version } from "../series";
import { Store } from "../Store";

export type Cuts = Schema<"Cuts">;
export type CuttingPlane = Schema<"CuttingPlane">;
const NO_CUTS: Cuts = { planes: [], margins: [] };
export const MOST_PLANES = 12;
export const RESECTED = "rgb(110,220,150)";
const REST_MS = 300;

interface State {
  cuts: Cuts;
  division?: Schema<"Division">;
  preview?: Schema<"Preview">;
  /** Whether the preview is of the present cuts. */
  settled: boolean;
  problem?: string;
}

/** The cuts on one version. The server measures them: volumes as they move, the rest at rest. */
export class Planner extends Store<State> {
  private measuring = false;
  private rest?: number;
  private readonly key;

  constructor(readonly version: Version) {
    super({ cuts: NO_CUTS, settled: false });
    this.key = `cuts ${version.id}`;
  }

  /** Starts from this tab's unsaved cuts, or else from `saved`. */
  open(saved = NO_CUTS): void {
    if (this.state.cuts !== NO_CUTS) return;
    const unsaved = sessionStorage.getItem(this.key);
    this.show(unsaved ? (JSON.parse(unsaved) as Cuts) : { ...saved });
  }

  change(changes: Partial<Cuts>): void {
    this.show({ ...this.state.cuts, ...changes });
    sessionStorage.setItem(this.key, JSON.stringify(this.state.cuts));
  }

  changePlane(at: number, changes: Partial<CuttingPlane>): void {
    const { planes } = this.state.cuts;
    this.change({ planes: planes.map((each, n) => (n === at ? { ...each, ...changes } : each)) });
  }

  async save(): Promise<void> {
    await body(api.POST("/api/segmentations/{id}/plans/", this.request(this.state.cuts)));
    sessionStorage.removeItem(this.key);
  }

  private show(cuts: Cuts) {
    this.set({ cuts, settled: false, problem: undefined });
    clearTimeout(this.rest);
    if (!this.measuring) this.measure().catch(this.fail);
  }

  /** One request at a time, always of the newest cuts. */
  private async measure() {
    let cuts: Cuts | undefined;
    this.measuring = true;
    try {
      while (cuts !== this.state.cuts) {
        const sent = this.request((cuts = this.state.cuts));
        this.set({ division: await body(api.POST("/api/segmentations/{id}/remnant/", sent)) });
      }
    } finally {
      this.measuring = false;
    }
    this.rest = window.setTimeout(() => this.assess().catch(this.fail), REST_MS);
  }

  private async assess() {
    const { cuts } = this.state;
    const preview = await body(api.POST("/api/segmentations/{id}/resection/", this.request(cuts)));
    if (cuts === this.state.cuts) this.set({ preview: preview as State["preview"], settled: true });
  }

  private request(cuts: Cuts) {
    return { ...byId(this.version.id), body: cuts };
  }

  private readonly fail = ({ message }: Error) =>
    this.set({ problem: message, division: undefined, preview: undefined });
}
