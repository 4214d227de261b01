import { Checkbox, FileInput, Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, body, byId } from "../api/client";
import { Form } from "../shell/Form";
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

  const number = (name: string, label: string, value: number) => (
    <TextInput type="number" name={name} label={label} defaultValue={value} required />
  );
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
        {number("count", "Pairs", 3000)}
        {number("side", "Side in pixels", 480)}
        {number("seed", "Seed", 0)}
      </Group>
      <Group grow>
        {number("lowest_grade", "Lowest density, 0 to 6", 1)}
        {number("clip_frames", "Frames of moving smoke", 1)}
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
