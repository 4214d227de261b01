import { titleOf, useModels } from "../models/queries";

const USES: Record<string, string> = {
  desmoking: "Clear smoke",
  translation: "Virtual to real",
  "video-translation": "Phantom to surgery",
};

const DESPECKLE = { value: "despeckle", label: "Clean up ultrasound" };

/** The models that can work on frames, as a select's options. Those in use come first. */
export function useFilters(team?: number, tasks = [...Object.keys(USES), DESPECKLE.value]) {
  const models = (useModels().data ?? [])
    .filter((model) => model.team === team && tasks.includes(model.task))
    .toSorted(
      (a, b) =>
        Number(b.current) - Number(a.current) || tasks.indexOf(a.task) - tasks.indexOf(b.task),
    )
    .map((model) => ({ value: model.id, label: `${USES[model.task]}: ${titleOf(model)}` }));
  return models.length && tasks.includes(DESPECKLE.value) ? [...models, DESPECKLE] : models;
}
