import { Text, UnstyledButton } from "@mantine/core";

import type { Schema } from "../api/client";
import { seriesSummary, seriesTitle, type Series } from "./series";
import classes from "./study.module.css";

interface Props {
  study: Schema<"Study">;
  shown: Series;
  onShow: (id: string) => void;
}

export function SeriesList({ study, shown, onShow }: Props) {
  return (
    <>
      <h2 className="section-title">Series</h2>
      {study.series.map((series) => (
        <UnstyledButton
          key={series.id}
          className={classes.series}
          aria-pressed={series === shown}
          onClick={() => onShow(series.id)}
        >
          <Text size="sm" truncate>
            {seriesTitle(series)}
          </Text>
          <Text size="xs" c="dimmed">
            {seriesSummary(series)}
          </Text>
          {series.chosen_because && (
            <Text size="xs" c="accent.3">
              Chosen for analysis. {series.chosen_because}
            </Text>
          )}
          {!series.segmentations.length &&
            series.display.notes.map((note) => (
              <Text key={note} size="xs" c="yellow.3">
                {note}
              </Text>
            ))}
        </UnstyledButton>
      ))}
    </>
  );
}
