import { Center, NativeSelect, RangeSlider, Slider, Text } from "@mantine/core";
import { useState } from "react";

import { api, body, byId, type Schema } from "../api/client";
import { Form } from "../shell/Form";
import { useEntries, type Version } from "./queries";

interface Props {
  dataset: Schema<"DatasetDetail">;
  version: Version;
  onDone: () => void;
}

export function CropForm({ dataset, version, onDone }: Props) {
  const sources = dataset.sources.filter(({ id }) => id in version.summary.sources);
  const [source, setSource] = useState(sources[0]);
  const [changed, setCrop] = useState<number[]>();
  const [shown, show] = useState(0);
  const crop = changed ?? source?.suggested_crop ?? [0, 0, 1, 1];
  const [left = 0, top = 0, right = 1, bottom = 1] = crop;
  const entries = useEntries(version.id, { source: source?.id }).data?.results ?? [];
  const urls = entries[Math.min(shown, entries.length - 1)]?.item.urls;
  const shares = { min: 0, max: 1, step: 0.005, minRange: 0.05, label: null };
  const inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  return (
    <Form
      verb="Crop as a new version"
      onDone={onDone}
      submit={() =>
        body(
          api.POST("/api/datasets/{id}/crop/", {
            ...byId(dataset.id),
            body: { source: source?.id ?? "", crop },
          }),
        )
      }
    >
      <NativeSelect
        label="Source"
        data={sources.map(({ id, name }) => ({ value: id, label: name }))}
        onChange={({ target }) => (setSource(sources[target.selectedIndex]), setCrop(undefined))}
      />
      <Center>
        <div style={{ position: "relative", overflow: "hidden", lineHeight: 0 }}>
          <img
            src={urls?.picture ?? urls?.thumbnail}
            alt="A frame of this source"
            style={{ maxWidth: "100%", maxHeight: "45vh" }}
          />
          <div
            style={{
              position: "absolute",
              inset,
              outline: "2px solid var(--mantine-color-accent-5)",
              boxShadow: "0 0 0 999px #000a",
            }}
          />
        </div>
      </Center>
      <Text size="sm">Across, down, and which frame to look at</Text>
      <RangeSlider
        {...shares}
        thumbFromLabel="Left"
        thumbToLabel="Right"
        value={[left, right]}
        onChange={([a, b]) => setCrop([a, top, b, bottom])}
      />
      <RangeSlider
        {...shares}
        thumbFromLabel="Top"
        thumbToLabel="Bottom"
        value={[top, bottom]}
        onChange={([a, b]) => setCrop([left, a, right, b])}
      />
      <Slider
        color="gray"
        thumbLabel="Frame"
        label={null}
        max={Math.max(entries.length - 1, 1)}
        value={shown}
        onChange={show}
      />
      <Text size="xs" c="dimmed">
        Earlier versions keep the whole picture. Delete them if it shows a name.
      </Text>
    </Form>
  );
}
