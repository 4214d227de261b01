/** An annotator's pages of frames, their marks on them, and undo. */
import { api, body, byId, type Schema } from "../../api/client";
import { Outbox, stored, type Given } from "./Outbox";

export type Frame = Schema<"LeasedFrame">;
export interface Mark {
  tags: string[];
  unsure: boolean;
  comment: string;
}

interface Sheet {
  /** The one on screen, then those fetched ahead. */
  pages: Frame[][];
  marks: Record<number, Mark>;
  cursor: number;
  anchor: number;
}

export interface View extends Sheet {
  selected: Frame[];
  exhausted: boolean;
  answered: number;
  unsent: number;
  problem: string;
  canUndo: boolean;
}

const IDLE_S = 300;
const UNDOS = 200;

export class Desk {
  view!: View;
  private sheet: Sheet;
  private readonly past: { sheet: Sheet; inverse: Given[]; answered: number }[] = [];
  private readonly outbox: Outbox;
  private readonly listeners = new Set<() => void>();
  private preloaded: HTMLImageElement[] = [];
  private exhausted = false;
  private fetching = false;
  private answered = 0;
  private problem = "";
  private shownAt = performance.now();
  private timer?: number;

  constructor(
    private readonly campaign: string,
    private readonly key: string,
  ) {
    this.sheet = { pages: [], marks: stored(`marks ${key}`, {}), cursor: 0, anchor: 0 };
    this.outbox = new Outbox(campaign, `answers ${key}`, () => this.change({}));
    this.change({});
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    void this.outbox.flush().then(() => this.fetch());
    this.timer = window.setInterval(() => void this.fetch(), 5000);
    return () => {
      this.listeners.delete(listener);
      this.outbox.stop();
      clearInterval(this.timer);
    };
  };

  /** What confirming would answer: the person's own mark, or else the model's suggestion. */
  markOf(frame: Frame): Mark {
    return (
      this.sheet.marks[frame.id] ?? { tags: frame.model_suggests ?? [], unsure: false, comment: "" }
    );
  }

  point(at: number, extend = false): void {
    const cursor = Math.max(Math.min(at, (this.sheet.pages[0]?.length ?? 1) - 1), 0);
    this.change({ cursor, anchor: extend ? this.sheet.anchor : cursor });
  }

  toggle(tag: string): void {
    const all = this.view.selected.every((frame) => this.markOf(frame).tags.includes(tag));
    this.mark(({ tags }) => ({
      tags: [...tags.filter((each) => each !== tag), ...(all ? [] : [tag])],
    }));
  }

  mark(changes: (mark: Mark) => Partial<Mark>): void {
    const marks = { ...this.sheet.marks };
    for (const frame of this.view.selected)
      marks[frame.id] = { ...this.markOf(frame), ...changes(this.markOf(frame)) };
    this.remember([]);
    this.change({ marks });
  }

  confirmPage(): void {
    const [page] = this.sheet.pages;
    if (!page) return;
    const seconds = Math.min((performance.now() - this.shownAt) / 1000, IDLE_S) / page.length;
    this.answer(
      page.map((frame) => ({ frame: frame.id, ...this.markOf(frame), seconds })),
      page.map((frame) => ({ frame: frame.id, tags: null })),
    );
  }

  /** Any frames at all. Those on a page leave it. `inverse` is what undoing sends. */
  answer(answers: Given[], inverse: Given[]): void {
    this.remember(inverse);
    this.outbox.add(answers);
    const done = new Set(answers.map(({ frame }) => frame));
    const pages = this.sheet.pages.map((page) => page.filter(({ id }) => !done.has(id)));
    const marks = Object.fromEntries(
      Object.entries(this.sheet.marks).filter(([id]) => !done.has(+id)),
    );
    this.answered += answers.length;
    this.shownAt = performance.now();
    this.change({ pages: pages.filter((page) => page.length), marks, cursor: 0, anchor: 0 });
    void this.fetch();
  }

  undo(): void {
    const last = this.past.pop();
    if (!last) return;
    if (last.inverse.length) this.outbox.add(last.inverse);
    this.answered = last.answered;
    this.change(last.sheet);
  }

  private remember(inverse: Given[]) {
    this.past.push({ sheet: this.sheet, inverse, answered: this.answered });
    this.past.splice(0, this.past.length - UNDOS);
  }

  /** Keeps one page ahead, so that the next shows at once and a dropped connection stops nothing. */
  private async fetch() {
    if (this.fetching || this.sheet.pages.length > 1 || !this.listeners.size) return;
    this.fetching = true;
    const inHand = () => [
      ...this.sheet.pages.flat().map(({ id }) => id),
      ...this.outbox.waiting.map(({ frame }) => frame),
    ];
    try {
      const besides = inHand();
      const batch = await body(
        api.POST("/api/campaigns/{id}/batch/", {
          ...byId(this.campaign),
          body: { besides: besides.slice(0, 1000) },
        }),
      );
      const known = new Set([...besides, ...inHand()]);
      const page = batch.filter(({ id }) => !known.has(id));
      if (!this.sheet.pages.length) this.shownAt = performance.now();
      this.preloaded = [
        ...this.preloaded.slice(-400),
        ...page.map((frame) => Object.assign(new Image(), { src: frame.thumbnail_url })),
      ];
      [this.exhausted, this.problem] = [!page.length, ""];
      this.change({ pages: page.length ? [...this.sheet.pages, page] : this.sheet.pages });
    } catch (error) {
      this.problem = (error as Error).message;
      this.change({});
    }
    this.fetching = false;
    if (!this.exhausted && !this.problem) void this.fetch();
  }

  private change(changes: Partial<Sheet>) {
    const { pages, cursor, anchor } = (this.sheet = { ...this.sheet, ...changes });
    if (changes.marks) localStorage.setItem(`marks ${this.key}`, JSON.stringify(changes.marks));
    this.view = {
      ...this.sheet,
      selected: pages[0]?.slice(Math.min(cursor, anchor), Math.max(cursor, anchor) + 1) ?? [],
      exhausted: this.exhausted,
      answered: this.answered,
      unsent: this.outbox.waiting.length,
      problem: this.outbox.problem || this.problem,
      canUndo: this.past.length > 0,
    };
    this.listeners.forEach((listener) => listener());
  }
}
