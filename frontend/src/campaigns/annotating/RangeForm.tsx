import { Chip, Group, RangeSlider, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, type Schema } from "../../api/client";
import tiles from "../../datasets/tiles.module.css";
import { Pending } from "../../shell/Failure";
import { Form } from "../../shell/Form";
import { count, spoken } from "../../shell/format";
import { Tags } from "../../datasets/Tags";
import type { Desk, Frame } from "./Desk";

interface Props {
  campaign: Schema<"Campaign">;
  frame: Frame;
  desk: Desk;
  onDone: () => void;
}

const GLIMPSES = 10;

export function RangeForm({ campaign, frame, desk, onDone }: Props) {
  const { data: strip, error } = useQuery({
    queryKey: ["strip", frame.id],
    queryFn: () =>
      body(
        api.GET("/api/campaigns/{id}/strip/{frame}/", {
          params: { path: { id: campaign.id, frame: `${frame.id}` } },
        }),
      ),
    gcTime: 0,
  });
  const [chosen, choose] = useState<[number, number]>();
  const [tags, setTags] = useState(desk.markOf(frame).tags);
  if (!strip) return <Pending error={error} />;
  const here = strip.findIndex(({ id }) => id === frame.id);
  const [first, last] = chosen ?? [here, here];
  const range = strip.slice(first, last + 1);
  const shown = Math.min(range.length, GLIMPSES);
  const glimpses = Array.from(
    { length: shown },
    (_, at) => range[Math.round((at * (range.length - 1)) / Math.max(shown - 1, 1))],
  );
  // It closes with the answer. The form's own `onDone` waits for the server, and keys would be lost.
  async function answer() {
    desk.answer(
      range.map(({ id }) => ({ frame: id, tags })),
      range.map(({ id, own }) => own ?? { frame: id, tags: null }),
    );
    onDone();
  }
  return (
    <Form
      verb={`${tags.length ? "Remove" : "Keep"} ${count(range.length, "frame")}`}
      submit={answer}
    >
      <RangeSlider
        mt="md"
        max={Math.max(strip.length - 1, 1)}
        minRange={0}
        value={[first, last]}
        onChange={choose}
        label={(at) => `${strip[at]?.time_s.toFixed(1)} s`}
        thumbFromLabel="First frame"
        thumbToLabel="Last frame"
      />
      <div className={tiles.tiles} style={{ minHeight: 270, alignContent: "start" }}>
        {glimpses.map(
          (each) =>
            each && (
              <div key={each.id} className={tiles.tile}>
                <img
                  src={`/api/items/${each.item}/thumbnail/`}
                  alt={`At ${each.time_s.toFixed(1)} s`}
                />
                <Tags person={each.own?.tags ?? []} />
              </div>
            ),
        )}
      </div>
      <Chip.Group multiple value={tags} onChange={setTags}>
        <Group gap={4}>
          {campaign.tags?.map(({ name }) => (
            <Chip key={name} value={name} color="orange.4">
              {spoken(name)}
            </Chip>
          ))}
        </Group>
      </Chip.Group>
      <Text size="xs" c="dimmed">
        The pictures run from the first frame of the range to its last.
      </Text>
    </Form>
  );
}
