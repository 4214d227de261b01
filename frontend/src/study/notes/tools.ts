/** The tools that leave something on a series. */
import { api, body, byId, type Schema } from "../../api/client";
import { complain, queries, refresh } from "../../api/queries";
import type { Gesture, Press } from "../viewer/gestures";
import type { Pixel } from "../viewer/Lens";
import type { Vec } from "../viewer/vectors";
import { endsOf, type Measurement } from "./figures";
import { readingKey } from "./queries";

const GRIP_PIXELS = 6;

export function measure({ room, lens, at }: Press, shape: Measurement["shape"]): Gesture {
  const { series, stage } = room;
  const { section } = lens;
  const near = (world: Vec, [x, y]: Pixel) => {
    const [left, top] = lens.toPixel(world);
    return section.shows(world) && Math.hypot(left - x, top - y) < GRIP_PIXELS;
  };
  const held = queries
    .getQueryData<Schema<"Reading">>(readingKey(series.id))
    ?.measurements.filter((each) => each.shape === shape && each.plane === section.plane)
    .find((each) => endsOf(each).some((end) => near(end, at)));
  const start = (held && endsOf(held).find((end) => !near(end, at))) ?? lens.toWorld(at);
  const drawn = { id: held?.id ?? "", author: "", shape, plane: section.plane };
  let drawing: Measurement | undefined;

  async function keep(measurement: Measurement) {
    const sent = { ...byId(series.id), body: measurement };
    await body(api.POST("/api/series/{id}/measurements/", sent));
    if (held) await body(api.DELETE("/api/measurements/{id}/", byId(held.id)));
    await queries.invalidateQueries({ queryKey: readingKey(series.id) });
  }
  return {
    move(to) {
      const end = lens.toWorld(to);
      drawing = near(start, to) ? undefined : { ...drawn, start_ras_mm: start, end_ras_mm: end };
      stage.set({ drawing });
    },
    end() {
      if (!drawing) return;
      void keep(drawing)
        .catch(complain)
        .then(() => stage.state.drawing === drawing && stage.set({ drawing: undefined }));
    },
  };
}

export function addMark({ room, lens, at }: Press): undefined {
  const mark = { series: room.series.id, point_ras_mm: lens.toWorld(at) };
  body(api.POST("/api/marks/", { body: mark })).then(refresh, complain);
}
