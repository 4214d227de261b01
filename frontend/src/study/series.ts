import type { Schema } from "../api/client";
import { count } from "../shell/format";

export type Series = Schema<"Series">;

/** An approved version stands until another is approved. Otherwise it is the newest. */
export function currentVersion(series: Series): Schema<"Segmentation"> | undefined {
  const current = series.segmentations.filter((version) => !version.outdated);
  return current.find((version) => version.approval) ?? current[0];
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
  const slices = `${count(display.dimensions[2], "slice")}, ${+display.spacing_mm[2].toFixed(2)} mm`;
  return [modality, phase !== "unknown" && phase, slices].filter(Boolean).join(" · ");
}
