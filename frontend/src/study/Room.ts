/** All that is open around one series: its voxels, a version to edit and plan on, and its peers. */
import { Editor } from "./correction/Editor";
import { Planner } from "./planning/Planner";
import {
  centreOf,
  currentVersion,
  isLiver,
  type Lesion,
  type Series,
  type Version,
} from "./series";
import { Store } from "./Store";
import { Labels } from "./viewer/Labels";
import { Scan } from "./viewer/Scan";
import { Stage } from "./viewer/Stage";
import { minus } from "./viewer/vectors";

export const MOST_COMPANIONS = 3;

/** Another phase or study, shown beside the series. */
export interface Companion {
  scan: Scan;
  labels?: Labels;
  title: string;
}

interface State {
  editor?: Editor;
  planner?: Planner;
  companions: Companion[];
  /** The number of the one under review. */
  lesion?: number;
}

export class Room extends Store<State> {
  readonly scan;
  readonly stage;

  constructor(
    readonly series: Series,
    first: Version | undefined,
    private readonly user: string,
  ) {
    super({ companions: [] });
    this.scan = new Scan(series);
    this.stage = new Stage(this.scan.grid, first?.report.centre_ras_mm ?? this.scan.grid.centre);
  }

  open(): void {
    void this.scan.load(
      () => this.stage.state.cursor,
      () => this.state.editor?.load(),
    );
  }

  close(): void {
    this.show(undefined);
    this.scan.close();
    this.state.companions.forEach((companion) => this.dismiss(companion));
  }

  show(version: Version | undefined): void {
    const { editor: before } = this.state;
    if (version?.id === before?.version.id) return;
    before?.labels.close();
    const editor = version && new Editor(version, this.scan.grid, this.user);
    const liver = version && isLiver(version);
    this.set({ editor, planner: liver ? new Planner(version) : undefined, lesion: undefined });
    if (this.scan.state.shown) void editor?.load();
  }

  compare(series: Series, title: string): void {
    const scan = new Scan(series);
    const version = currentVersion(series);
    const labels = version && new Labels(version, scan.grid);
    // Another study has coordinates of its own, so the two organs' middles are made to meet.
    if (series.study !== this.series.study || !series.display.oriented) {
      const here = this.state.editor?.version.report.centre_ras_mm;
      const there = version?.report.centre_ras_mm;
      const { centre } = this.scan.grid;
      scan.set({ offset: here && there ? minus(there, here) : minus(scan.grid.centre, centre) });
    }
    if (scan.hounsfield && this.scan.hounsfield) scan.set({ window: this.scan.state.window });
    void scan.load(
      () => this.stage.state.cursor,
      () => labels?.load(),
    );
    this.set({ companions: [...this.state.companions, { scan, labels, title }] });
  }

  dismiss(companion: Companion): void {
    companion.scan.close();
    companion.labels?.close();
    this.set({ companions: this.state.companions.filter((each) => each !== companion) });
  }

  /** Hounsfield units mean the same in every scan, so those share one window. */
  setWindow(scan: Scan, window: Scan["state"]["window"]): void {
    for (const each of [this.scan, ...this.state.companions.map((other) => other.scan)])
      if (each === scan || (each.hounsfield && scan.hounsfield)) each.set({ window });
  }

  visit(lesion: Lesion): void {
    const centre = centreOf(lesion);
    if (centre) this.stage.jumpTo(centre);
    this.set({ lesion: lesion.number });
  }

  /** Goes round the list. */
  visitNext(by: 1 | -1): void {
    const lesions = this.state.editor?.version.report.lesions ?? [];
    const { lesion = by > 0 ? 0 : 1 } = this.state;
    const next = lesions.at((lesion - 1 + by) % lesions.length);
    if (next) this.visit(next);
  }

  /** Judges the lesion under review and goes to the next. With none yet, only goes to the first. */
  judge(verdict: "accept" | "reject"): void {
    const { editor, lesion = 0 } = this.state;
    const lesions = editor?.version.report.lesions ?? [];
    const judged = lesions[lesion - 1];
    if (judged && !editor?.judge(judged, verdict)) return;
    if (lesion < lesions.length) this.visitNext(1);
  }
}
