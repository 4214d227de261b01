import { Group, NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, body, type Schema } from "../api/client";
import { lacking, useVersionOptions } from "../datasets/queries";
import { Form } from "../shell/Form";
import { NumberField } from "../shell/NumberField";

type Kind = Schema<"RatingStudy">["kind"];

export const STUDY_TITLES: Record<Kind, string> = {
  survey: "Real against synthetic, five points (LSD3K)",
  realness: "Realness, 0 to 4 (tempCycleGAN)",
  reliability: "Reliability beside the source (tempCycleGAN)",
};

export function NewStudy({ team }: { team: number }) {
  const navigate = useNavigate();
  const [kind, setKind] = useState<Kind>("survey");
  const kinds = kind === "reliability" ? ["pairs"] : ["images", "clips", "pairs"];
  const versions = useVersionOptions(kinds, team);

  async function start({ groups = "", against, ...values }: Record<string, string>) {
    const named = groups.split(",").map((group) => group.trim());
    const given = { ...values, against: against || null, groups: named.filter(Boolean) };
    const study = await body(api.POST("/api/rating-studies/", { body: given as never }));
    await navigate(`/rating-studies/${study.id}`);
  }

  return (
    <Form verb="Open the study" submit={start}>
      <TextInput
        name="name"
        label="Name"
        description="Raters do not see it"
        required
        data-autofocus
      />
      <NativeSelect
        name="kind"
        label="Question"
        data={Object.entries(STUDY_TITLES).map(([value, label]) => ({ value, label }))}
        onChange={({ target }) => setKind(target.value as Kind)}
      />
      <NativeSelect
        name="version"
        label="Set to rate"
        description="Anyone with the link will see it"
        data={versions.length ? versions : [{ value: "", label: lacking(kinds) }]}
        required
      />
      <NativeSelect
        name="against"
        label="Mixed with"
        data={[{ value: "", label: "Nothing" }, ...versions]}
      />
      <TextInput
        key={kind}
        name="groups"
        label="Groups of raters, with commas"
        defaultValue={kind === "survey" ? "Medical, Non-medical" : ""}
      />
      <Group grow>
        <NumberField name="per_rater" label="Items a rater" min={1} defaultValue={10} />
        <NumberField name="days" label="Days that the link lasts" min={1} defaultValue={14} />
      </Group>
    </Form>
  );
}
