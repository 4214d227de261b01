/** The headset's menu: the same actions as the page's, drawn on a board in the room. */
import * as three from "three";

import { actionsFor, lockAction, TABS, type Action, type Immersion, type Tab } from "../actions";
import { statusOf, type Session } from "../Session";

const WIDTH = 800;
const HEIGHT = 1160;
const METRES_WIDE = 0.4;
const MARGIN = 20;
const ROW = 88;
const ROWS_FROM = 470;
const LINES_HIGH = 8 * 36;
const ACCENT = "#38d9c4";

interface Button extends Action {
  box: DOMRect;
}

export class Panel extends three.Mesh<three.PlaneGeometry, three.MeshBasicMaterial> {
  buttons: Button[] = [];
  private tab: Tab = "View";
  private drawn = "";
  private readonly context;

  constructor(
    private readonly session: Session,
    private readonly immersion: Immersion,
  ) {
    const canvas = Object.assign(document.createElement("canvas"), {
      width: WIDTH,
      height: HEIGHT,
    });
    const map = Object.assign(new three.CanvasTexture(canvas), {
      colorSpace: three.SRGBColorSpace,
    });
    super(
      new three.PlaneGeometry(METRES_WIDE, (METRES_WIDE * HEIGHT) / WIDTH),
      new three.MeshBasicMaterial({ map }),
    );
    this.context = canvas.getContext("2d") as CanvasRenderingContext2D;
  }

  /** Where a ray meets the board, and the button there if any. */
  under(ray: three.Ray): { distance: number; button?: Button } | undefined {
    const [hit] = new three.Raycaster(ray.origin, ray.direction).intersectObject(this, false);
    if (!hit?.uv) return undefined;
    const [x, y] = [hit.uv.x * WIDTH, (1 - hit.uv.y) * HEIGHT];
    const button = this.buttons.find(
      ({ box }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
    );
    return { distance: hit.distance, button };
  }

  update(hovered?: string): void {
    const { session } = this;
    const { state, locked } = session.snapshot;
    const tabs = TABS.map((tab) => ({
      label: tab,
      pressed: tab === this.tab,
      run: () => {
        this.tab = tab;
        if (tab === "Studies") session.say({ type: "browse", page: 0 });
      },
    }));
    const rows = locked
      ? []
      : [tabs, ...actionsFor(session, this.immersion)[this.tab].filter((row) => row.length)];
    const footer = [
      lockAction(session),
      ...(locked ? [] : [{ label: "Leave", run: () => this.immersion.leave() }]),
    ];
    this.buttons = [
      ...rows.flatMap((row, index) => laidOut(row, ROWS_FROM - ROW + index * ROW)),
      ...laidOut(footer, HEIGHT - ROW - 10),
    ];

    const scale = state?.scene.placement.scale ?? 1;
    const size = Math.abs(scale - 1) < 0.005 ? "Life size" : `${scale.toFixed(2)} × life size`;
    const lines = state?.subject
      ? [
          ...state.subject.lines.slice(0, -1),
          `${state.subject.lines.at(-1)} · ${size}`,
          ...state.subject.notes,
        ]
      : [];
    const content = [
      state?.subject?.patient ?? "Viscera",
      lines,
      statusOf(session.snapshot),
    ] as const;
    const key = JSON.stringify([
      content,
      this.buttons.map(({ label, pressed }) => [label, pressed]),
      hovered,
    ]);
    if (key !== this.drawn) this.draw(...content, hovered);
    this.drawn = key;
  }

  private draw(title: string, lines: string[], status: string | undefined, hovered?: string) {
    const { context } = this;
    const write = (
      text: string,
      x: number,
      y: number,
      size: number,
      colour: string,
      width = WIDTH - 2 * MARGIN,
    ) => {
      Object.assign(context, {
        fillStyle: colour,
        font: `500 ${size}px 'Inter Variable', sans-serif`,
        textBaseline: "middle",
      });
      context.fillText(text, x, y, width);
    };
    // Not black, which a see-through display would show as nothing.
    Object.assign(context, { fillStyle: "#18222e", textAlign: "left" }).fillRect(
      0,
      0,
      WIDTH,
      HEIGHT,
    );
    write(title, MARGIN, 42, 42, "white");
    const pitch = Math.min(36, LINES_HIGH / lines.length);
    lines.forEach((line, index) => write(line, MARGIN, 92 + pitch * index, 0.8 * pitch, "#d5dde6"));
    if (status) write(status, MARGIN, HEIGHT - ROW - 44, 30, "#ffd43b");
    context.textAlign = "center";
    for (const { label, detail, pressed, box } of this.buttons) {
      context.beginPath();
      context.roundRect(box.x, box.y, box.width, box.height, 14);
      Object.assign(context, {
        fillStyle: pressed ? ACCENT : "#34455a",
        strokeStyle: "white",
        lineWidth: 5,
      }).fill();
      if (label === hovered) context.stroke();
      const [x, y, colour] = [
        box.x + box.width / 2,
        box.y + box.height / 2,
        pressed ? "black" : "white",
      ];
      write(label, x, detail ? y - 16 : y, 30, colour, box.width - 16);
      if (detail) write(detail, x, y + 20, 23, colour, box.width - 16);
    }
    if (this.material.map) this.material.map.needsUpdate = true;
  }
}

function laidOut(row: Action[], top: number): Button[] {
  const width = (WIDTH - 2 * MARGIN + 10) / row.length;
  return row.map((action, index) => ({
    ...action,
    box: new DOMRect(MARGIN + index * width, top, width - 10, ROW - 10),
  }));
}
