/** Owns Cornerstone's side of the viewer: three viewports, their tools and their volumes. */
import {
  cache,
  Enums,
  init,
  RenderingEngine,
  setVolumesForViewports,
  type Types,
} from "@cornerstonejs/core";
import * as tools from "@cornerstonejs/tools";

import type { Series } from "../series";
import { AXIS, letterFor, orientationOf, PLANES, type Plane } from "./planes";
import { discardVolume, streamedScan } from "./volumes";

const { MouseBindings } = tools.Enums;
const { PanTool, StackScrollTool, WindowLevelTool, ZoomTool } = tools;

export type Tool = "locate" | "window" | "pan";
const DRAG_TOOLS = { window: WindowLevelTool, pan: PanTool, zoom: ZoomTool };

/** What is written over one viewport. */
export interface Readout {
  slice: number;
  slices: number;
  cross: Types.Point2;
  /** Left, right, top and bottom. */
  letters: string[];
  window: Types.VOIRange;
  pixelsPerCm: number;
}

init({ debug: {}, rendering: { webGlContextCount: 1 } });
tools.init();
cache.setMaxCacheSize(8 * 2 ** 30);
[PanTool, StackScrollTool, WindowLevelTool, ZoomTool].forEach((tool) => tools.addTool(tool));
let stages = 0;

export class Stage {
  private readonly id = `stage ${++stages}`;
  private readonly engine = new RenderingEngine(this.id);
  private readonly group = tools.ToolGroupManager.createToolGroup(
    this.id,
  ) as tools.Types.IToolGroup;
  private readonly stopped = new AbortController();
  private readonly resizing = new ResizeObserver(() => this.engine.resize(true, true));
  readonly viewportIds = PLANES.map((plane) => `${this.id} ${plane}`);
  readonly scan;

  constructor(
    private readonly series: Series,
    private readonly elements: Record<Plane, HTMLDivElement>,
  ) {
    this.scan = streamedScan(series);
    this.engine.setViewports(
      PLANES.map((plane) => ({
        viewportId: `${this.id} ${plane}`,
        type: Enums.ViewportType.ORTHOGRAPHIC,
        element: elements[plane],
        defaultOptions: { orientation: orientationOf(plane, series.display) },
      })),
    );
    for (const tool of [PanTool, StackScrollTool, WindowLevelTool, ZoomTool])
      this.group.addTool(tool.toolName);
    for (const id of this.viewportIds) this.group.addViewport(id, this.id);
    this.group.setToolActive(StackScrollTool.toolName, {
      bindings: [{ mouseButton: MouseBindings.Wheel }],
    });
  }

  /** Shows the planes, empty as yet. `onChange` is called whenever a readout may have changed. */
  async open(onChange: () => void): Promise<void> {
    await setVolumesForViewports(
      this.engine,
      [{ volumeId: this.scan.volume.volumeId }],
      this.viewportIds,
    );
    const { signal } = this.stopped;
    signal.throwIfAborted();
    for (const plane of PLANES) {
      const element = this.elements[plane];
      this.resizing.observe(element);
      element.addEventListener(Enums.Events.IMAGE_RENDERED, onChange, { signal });
      element.addEventListener(
        Enums.Events.VOI_MODIFIED,
        (event) => this.setWindow((event as Types.EventTypes.VoiModifiedEvent).detail.range),
        { signal },
      );
    }
  }

  async load(onProgress: (fraction: number) => void): Promise<void> {
    // Ever less often: on a slow machine, drawing would otherwise starve the loading.
    let drawAt = 0;
    await this.scan.fill(this.stopped.signal, (fraction) => {
      onProgress(fraction);
      if (fraction < Math.min(drawAt, 1)) return;
      drawAt = 3 * fraction;
      this.render();
    });
  }

  get closed(): boolean {
    return this.stopped.signal.aborted;
  }

  close(): void {
    this.stopped.abort();
    this.resizing.disconnect();
    tools.ToolGroupManager.destroyToolGroup(this.id);
    this.engine.destroy();
    discardVolume(this.scan.volume);
  }

  render(): void {
    this.engine.render();
  }

  /** The left button gets `chosen`; the middle one always pans and the right one zooms. */
  choose(chosen: Tool): void {
    const always: Record<string, number> = {
      pan: MouseBindings.Auxiliary,
      zoom: MouseBindings.Secondary,
    };
    for (const [name, { toolName }] of Object.entries(DRAG_TOOLS)) {
      const buttons = [always[name], name === chosen ? MouseBindings.Primary : undefined];
      const bindings = buttons.filter(Boolean).map((mouseButton) => ({ mouseButton }));
      this.group.setToolPassive(toolName, { removeAllBindings: true });
      if (bindings.length) this.group.setToolActive(toolName, { bindings });
    }
  }

  setWindow({ lower, upper }: Types.VOIRange): void {
    for (const plane of PLANES) {
      this.viewport(plane).setProperties(
        { voiRange: { lower, upper } },
        this.scan.volume.volumeId,
        true,
      );
    }
    this.render();
  }

  /** Makes the three planes meet at a point. */
  goTo(world: Types.Point3): void {
    const index = this.indexOf(world);
    for (const plane of PLANES) this.showSlice(plane, index[AXIS[plane]]);
  }

  step(plane: Plane, slices: number): void {
    this.showSlice(plane, this.sliceOf(plane) + slices);
  }

  zoom(factor: number): void {
    for (const plane of PLANES)
      this.viewport(plane).setZoom(this.viewport(plane).getZoom() * factor);
    this.render();
  }

  fit(): void {
    for (const plane of PLANES) {
      const slice = this.sliceOf(plane);
      this.viewport(plane).resetCamera();
      this.showSlice(plane, slice);
    }
  }

  worldAt(plane: Plane, canvas: Types.Point2): Types.Point3 {
    return this.viewport(plane).canvasToWorld(canvas);
  }

  readout(plane: Plane): Readout {
    const viewport = this.viewport(plane);
    const meeting: Types.Point3 = [
      this.sliceOf("sagittal"),
      this.sliceOf("coronal"),
      this.sliceOf("axial"),
    ];
    const corner = viewport.canvasToWorld([0, 0]);
    const towards = (...canvas: Types.Point2) =>
      viewport.canvasToWorld(canvas).map((value, at) => value - (corner[at] ?? 0));
    const edges = [towards(-100, 0), towards(100, 0), towards(0, -100), towards(0, 100)];
    return {
      slice: this.sliceOf(plane) + 1,
      slices: this.series.display.dimensions[AXIS[plane]],
      cross: viewport.worldToCanvas(this.grid.indexToWorld(meeting) as Types.Point3),
      letters: edges.map((edge) => (this.series.display.oriented ? letterFor(edge) : "?")),
      window: viewport.getProperties(this.scan.volume.volumeId)?.voiRange ?? { lower: 0, upper: 0 },
      pixelsPerCm: 1000 / Math.hypot(...towards(100, 0)),
    };
  }

  private get grid() {
    return this.scan.volume.imageData as NonNullable<Types.IImageVolume["imageData"]>;
  }

  private viewport(plane: Plane) {
    return this.engine.getViewport(`${this.id} ${plane}`) as Types.IVolumeViewport;
  }

  private indexOf(world: Types.Point3) {
    return [...this.grid.worldToIndex(world)] as Types.Point3;
  }

  private sliceOf(plane: Plane): number {
    return Math.round(
      this.indexOf(this.viewport(plane).getCamera().focalPoint as Types.Point3)[AXIS[plane]],
    );
  }

  private showSlice(plane: Plane, slice: number): void {
    const viewport = this.viewport(plane);
    const { focalPoint, position } = viewport.getCamera() as Required<Types.ICamera>;
    const index = this.indexOf(focalPoint);
    const last = this.series.display.dimensions[AXIS[plane]] - 1;
    index[AXIS[plane]] = Math.min(Math.max(Math.round(slice), 0), last);
    const target = this.grid.indexToWorld(index) as Types.Point3;
    const moved = position.map((value, at) => value + (target[at] ?? 0) - (focalPoint[at] ?? 0));
    viewport.setCamera({ focalPoint: target, position: moved as Types.Point3 });
    viewport.render();
  }
}
