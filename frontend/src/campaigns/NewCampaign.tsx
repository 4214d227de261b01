import { Checkbox, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, body, type Schema } from "../api/client";
import { useDefaultTags } from "../datasets/Gallery";
import { useVersionOptions } from "../datasets/queries";
import { Form } from "../shell/Form";
import { TagEditor } from "./TagEditor";

export function NewCampaign({ team, version }: { team: number; version?: string }) {
  const navigate = useNavigate();
  const versions = useVersionOptions(["images"], team);
  const defaults = useDefaultTags();
  const [tags, setTags] = useState<Schema<"Tag">[]>();

  async function start({ percent, ...values }: Record<string, string>) {
    const given = {
      ...values,
      tags,
      overlap: Number(percent) / 100,
      suggestions: "suggestions" in values,
    };
    const campaign = await body(api.POST("/api/campaigns/", { body: given as never }));
    await navigate(`/campaigns/${campaign.id}`);
  }

  const number = (name: string, label: string, value: number) => (
    <TextInput type="number" min={0} name={name} label={label} defaultValue={value} required />
  );
  return (
    <Form verb="Start the campaign" submit={start}>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput name="name" label="Name" required data-autofocus />
        <NativeSelect
          key={versions.length}
          name="version"
          label="Frames"
          data={versions}
          defaultValue={version}
          required
        />
      </SimpleGrid>
      <SimpleGrid cols={{ base: 2, xs: 4 }}>
        {number("percent", "% sent blind to several", 10)}
        {number("overlap_annotators", "To how many", 2)}
        {number("gold", "Gold frames", 0)}
        {number("batch_size", "Frames a page", 24)}
      </SimpleGrid>
      <Checkbox
        name="suggestions"
        label="Show the model's suggestions, and let it learn from the answers"
        defaultChecked
      />
      <TagEditor tags={tags ?? defaults ?? []} onChange={setTags} />
    </Form>
  );
}
