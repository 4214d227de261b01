import type { Schema } from "../api/client";
import { count } from "../shell/format";

export type Series = Schema<"Series">;

export function currentVersion(series: Series): Schema<"Segmentation"> | undefined {
  return series.segmentations.find((version) => version.id === series.standing);
}

/** The series that speaks for the study. */
export function leadingSeries({ series }: Schema<"Study">): Series | undefined {
  const segmented = series.filter(currentVersion);
  return (
    segmented.find((each) => currentVersion(each)?.approval) ??
    segmented.find((each) => each.chosen_because) ??
    segmented[0] ??
    series[0]
  );
}

export function seriesSummary({ modality, phase, display }: Series): string {
  const slices = `${count(display.slices, "slice")}, ${+display.step_mm.toFixed(2)} mm`;
  return [modality, phase !== "unknown" && phase, slices].filter(Boolean).join(" · ");
}
