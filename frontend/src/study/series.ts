import type { Schema } from "../api/client";
import { count, day } from "../shell/format";
import { distance } from "./viewer/vectors";

export type Series = Schema<"Series">;
export type Version = Schema<"Segmentation">;
export type Lesion = Schema<"Lesion">;

export function currentVersion(series: Series): Version | undefined {
  return series.segmentations.find((version) => version.id === series.standing);
}

/** The series that speaks for the study. */
export function leadingSeries({ series, leading }: Schema<"Study">): Series | undefined {
  return series.find(({ id }) => id === leading);
}

type Summarised = Pick<Series, "modality" | "phase"> & {
  display: Pick<Series["display"], "slices" | "step_mm">;
};

export function seriesSummary({ modality, phase, display }: Summarised): string {
  const slices = `${count(display.slices, "slice")}, ${+display.step_mm.toFixed(2)} mm`;
  return [modality, phase !== "unknown" && phase, slices].filter(Boolean).join(" · ");
}

export function seriesTitle({ number, description }: Series): string {
  return [number, description].filter(Boolean).join(" · ") || "Unnamed series";
}

export const studyDay = ({ date }: Schema<"Study">) => (date ? day(date) : "No date");
export const isLiver = ({ report }: Version) => report.structures[0] === "liver";
export const centreOf = (lesion: Lesion) => lesion.centre_ras_mm ?? lesion.centre_in_file_mm;

/** The names of labels 1, 2, and so on, with any that the version lacks but could be given. */
export const paintable = ({ report }: Version) => [
  ...new Set([
    ...report.structures,
    ...["lesion", "vessel"].filter((n) => n in report.not_assessed),
  ]),
];

export function colourOf({ colours }: Version, label: number): string {
  return `rgb(${colours[label - 1]?.join() ?? "128,128,128"})`;
}

export function millilitres(ml: number, atLeast: boolean): string {
  const number = ml >= 100 ? Math.round(ml).toLocaleString("en") : Math.max(ml, 0).toFixed(1);
  return `${atLeast ? "at least " : ""}${number} mL`;
}

/** The number that one version's lesion has in another: that of the nearest, if they overlap. */
export function sameLesion(number: number, from: Version, onto: Version): number | undefined {
  if (from.id === onto.id) return number;
  const lesion = from.report.lesions[number - 1];
  const here = lesion && centreOf(lesion);
  if (!here) return undefined;
  const away = (other: Lesion) => distance(centreOf(other) ?? [Infinity, 0, 0], here);
  const [nearest] = onto.report.lesions.toSorted((a, b) => away(a) - away(b));
  return nearest && away(nearest) <= lesion.diameter_mm / 2 ? nearest.number : undefined;
}
