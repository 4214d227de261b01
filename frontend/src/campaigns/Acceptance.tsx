import { Button, Group, Text } from "@mantine/core";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { auditText } from "../datasets/CleansingReport";
import { Form } from "../shell/Form";
import { NumberField } from "../shell/NumberField";
import { Section } from "../shell/Page";
import type { Campaign } from "./useCampaign";

export function Acceptance({
  campaign: { id, state },
  audit,
}: {
  campaign: Campaign;
  audit: Schema<"Audit"> | null;
}) {
  const takeBack = useAction(() => body(api.DELETE("/api/campaigns/{id}/acceptance/", byId(id))));
  const accept = ({ percent, sample }: Record<string, string>) =>
    body(
      api.POST("/api/campaigns/{id}/acceptance/", {
        ...byId(id),
        body: { certainty: Number(percent) / 100, sample: Number(sample) },
      }),
    );
  return (
    <Section title="The model's word">
      <Text size="sm" c={audit ? undefined : "dimmed"}>
        {audit
          ? auditText(audit)
          : "Waiting frames of which the model is sure can be decided on its word. Annotators check a random sample of them, unprompted, which bounds the error left."}
      </Text>
      {state === "open" &&
        (audit ? (
          <Button variant="default" mr="auto" onClick={() => takeBack.mutate()}>
            Take it back
          </Button>
        ) : (
          <Form verb="Accept and audit" submit={accept}>
            <Group grow>
              <NumberField
                name="percent"
                label="Least certainty, %"
                min={50}
                max={100}
                defaultValue={90}
              />
              <NumberField name="sample" label="Frames to audit" min={10} defaultValue={150} />
            </Group>
          </Form>
        ))}
    </Section>
  );
}
