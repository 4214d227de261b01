import { Checkbox, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, body, type Schema } from "../api/client";
import { lacking, useDefaultTags, useVersionOptions } from "../datasets/queries";
import { Form } from "../shell/Form";
import { NumberField } from "../shell/NumberField";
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

  return (
    <Form verb="Start the campaign" submit={start}>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput name="name" label="Name" required data-autofocus />
        <NativeSelect
          key={versions.length}
          name="version"
          label="Frames"
          data={versions.length ? versions : [{ value: "", label: lacking(["images"]) }]}
          defaultValue={version}
          required
        />
      </SimpleGrid>
      <SimpleGrid cols={{ base: 2, xs: 4 }}>
        <NumberField name="percent" label="% sent blind to several" defaultValue={10} />
        <NumberField name="overlap_annotators" label="To how many" defaultValue={2} />
        <NumberField name="gold" label="Gold frames" defaultValue={0} />
        <NumberField name="batch_size" label="Frames a page" defaultValue={24} />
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
