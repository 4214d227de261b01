import { Button, Group, Menu, Text } from "@mantine/core";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Careful } from "../shell/Dialog";
import { Grid } from "../shell/Grid";
import { Section } from "../shell/Page";

interface Props {
  campaign: Schema<"Campaign">;
  annotators: Schema<"Annotator">[];
}

export function Annotators({ campaign: { id, state }, annotators }: Props) {
  const reassign = useAction((given: Schema<"ReassignRequest">) =>
    body(api.POST("/api/campaigns/{id}/reassign/", { ...byId(id), body: given })),
  );
  const actions = ({ id: annotator, name, leased, answered }: Schema<"Annotator">) => (
    <Group gap={6} justify="end" wrap="nowrap">
      {leased > 0 && (
        <Menu>
          <Menu.Target>
            <Button size="compact-xs" variant="default">
              Reassign
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item onClick={() => reassign.mutate({ annotator })}>
              To whoever comes next
            </Menu.Item>
            {annotators
              .filter((other) => other.id !== annotator)
              .map((other) => (
                <Menu.Item
                  key={other.id}
                  onClick={() => reassign.mutate({ annotator, to: other.id })}
                >
                  To {other.name}
                </Menu.Item>
              ))}
          </Menu.Dropdown>
        </Menu>
      )}
      {answered > 0 && (
        <Careful
          size="compact-xs"
          label="Reopen their work"
          question={`Have ${name}'s frames done again?`}
          run={() =>
            body(api.POST("/api/campaigns/{id}/reopen/", { ...byId(id), body: { annotator } }))
          }
        >
          Their answers so far stay on record and stop counting. Other annotators get those frames.
        </Careful>
      )}
    </Group>
  );
  return (
    <Section title="Annotators">
      {annotators.length ? (
        <Grid
          rows={[
            ["Name", "Answered", "In hand", "Unsure", "Frames a minute", "Gold right", ""],
            ...annotators.map((each) => [
              ...[each.name, each.answered.toLocaleString("en"), each.leased, each.unsure],
              each.per_minute?.toFixed(0) ?? "–",
              each.gold ? `${each.gold_right} of ${each.gold}` : "–",
              state === "open" && actions(each),
            ]),
          ]}
        />
      ) : (
        <Text size="sm" c="dimmed">
          Nobody has begun. Every annotator of the team finds it under Campaigns.
        </Text>
      )}
    </Section>
  );
}
