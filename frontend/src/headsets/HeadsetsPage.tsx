import { Anchor, Button, Group, Paper, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { api, body, byId } from "../api/client";
import { useAction } from "../api/queries";
import { moment } from "../shell/format";
import { Page, Section } from "../shell/Page";
import { Invitation } from "./Invitation";
import { SessionList } from "./SessionList";

export function Component() {
  const devices = useQuery({
    queryKey: ["devices"],
    queryFn: () => body(api.GET("/api/devices/")),
  });
  const revoke = useAction((id: string) => body(api.DELETE("/api/devices/{id}/", byId(id))));
  return (
    <Page title="Headsets">
      <Section title="Live sessions">
        <SessionList />
      </Section>
      <Section title="Pair a headset">
        <Invitation />
      </Section>
      <Section title="Paired devices">
        {devices.data?.length === 0 && (
          <Text size="sm" c="dimmed">
            None. Pair one above.
          </Text>
        )}
        {devices.data?.map(({ id, name, approved_by, expires_at }) => (
          <Paper key={id} withBorder p="sm">
            <Group justify="space-between">
              <div>
                <Text fw={500}>{name}</Text>
                <Text size="xs" c="dimmed">
                  Approved by {approved_by}, until {moment(expires_at)}
                </Text>
              </div>
              <Button size="compact-sm" variant="default" onClick={() => revoke.mutate(id)}>
                Revoke
              </Button>
            </Group>
          </Paper>
        ))}
      </Section>
      <Anchor href="/check" size="sm">
        Check what this device can do
      </Anchor>
    </Page>
  );
}
