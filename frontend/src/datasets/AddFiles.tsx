import { Checkbox, Divider, Group, NumberInput, Stack, Text, TextInput } from "@mantine/core";
import { useSetState } from "@mantine/hooks";

import { api, body, byId, type Schema } from "../api/client";
import { Form } from "../shell/Form";
import { useMe } from "../shell/me";
import { FilePickers } from "../upload/FilePickers";
import { startTransfer } from "../upload/transfers";
import { KINDS } from "./queries";

export function AddFiles({
  dataset,
  onDone,
}: {
  dataset: Schema<"DatasetDetail">;
  onDone: () => void;
}) {
  const { id, kind, team } = dataset;
  const [recipe, change] = useSetState({ interval_s: 1, triplets: false, crop: false, group: "" });
  const add = (from: { uploads: string[] } | { folder: string }) =>
    api.POST("/api/datasets/{id}/import/", { ...byId(id), body: { ...recipe, ...from } });
  return (
    <Stack>
      <Text size="sm" c="dimmed">
        {KINDS[kind].takes} Everyone in the team can see a dataset.
      </Text>
      {kind === "images" && (
        <>
          <NumberInput
            label="Seconds between a video's samples"
            description="0 takes every frame"
            min={0}
            max={3600}
            defaultValue={recipe.interval_s}
            onChange={(value) => change({ interval_s: value === "" ? 1 : Number(value) })}
          />
          <Checkbox
            label="Three consecutive frames a sample"
            onChange={({ target }) => change({ triplets: target.checked })}
          />
        </>
      )}
      {kind !== "volumes" && (
        <>
          <Checkbox
            label="Crop borders and burnt-in text"
            description="Found for each video or folder. What is cut off is never stored."
            onChange={({ target }) => change({ crop: target.checked })}
          />
          <TextInput
            label="Patient or video"
            description="A code, if all these are from one. Otherwise file names decide."
            onChange={({ target }) => change({ group: target.value })}
          />
        </>
      )}
      <Group grow>
        <FilePickers
          onFiles={(files) => {
            startTransfer(files, team, id, (uploads) => add({ uploads }));
            onDone();
          }}
        />
      </Group>
      {useMe().is_superuser && (
        <>
          <Divider label="or" />
          <Form
            verb="Import the folder"
            submit={(from: { folder: string }) => body(add(from))}
            onDone={onDone}
          >
            <TextInput name="folder" label="Folder on the server" required />
          </Form>
        </>
      )}
    </Stack>
  );
}
