import { Checkbox, FileInput, Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, body, byId } from "../api/client";
import { Form } from "../shell/Form";
import { NumberField } from "../shell/NumberField";
import type { Version } from "./queries";

export function SmokeForm({ version, name }: { version: Version; name: string }) {
  const navigate = useNavigate();
  const [layers, setLayers] = useState<File[]>([]);

  async function make({ name, ...recipe }: Record<string, string>) {
    const form = new FormData();
    form.set("name", name ?? "");
    form.set("recipe", JSON.stringify(recipe));
    for (const layer of layers) form.append("file", layer);
    const pairs = await body(
      api.POST("/api/versions/{id}/smoke/", { ...byId(version.id), body: form as never }),
    );
    await navigate(`/datasets/${pairs.id}`);
  }

  return (
    <Form verb="Make the pairs" submit={make}>
      <TextInput
        name="name"
        label="New dataset"
        description="The defaults give LSD3K's shape. Start from a cleansed version."
        defaultValue={name}
        required
      />
      <Group grow>
        <NumberField name="count" label="Pairs" defaultValue={3000} />
        <NumberField name="side" label="Side in pixels" defaultValue={480} />
        <NumberField name="seed" label="Seed" defaultValue={0} />
      </Group>
      <Group grow>
        <NumberField name="lowest_grade" label="Lowest density, 0 to 6" defaultValue={1} />
        <NumberField name="clip_frames" label="Frames of moving smoke" defaultValue={1} />
      </Group>
      <Checkbox name="scattering" label="Smoke also dims what lies behind it" />
      <FileInput
        label="Smoke layers"
        placeholder="Simulated, unless you choose renderings"
        multiple
        clearable
        value={layers}
        onChange={setLayers}
      />
    </Form>
  );
}
