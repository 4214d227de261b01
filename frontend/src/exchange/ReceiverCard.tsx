import { Checkbox, Group, Paper, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { api, body } from "../api/client";
import { Dialog } from "../shell/Dialog";
import { Pending } from "../shell/Failure";
import { Form } from "../shell/Form";
import { useMe } from "../shell/me";
import { Section } from "../shell/Page";

export function ReceiverCard() {
  const { is_superuser } = useMe();
  const { data: receiver, error } = useQuery({
    queryKey: ["receiver"],
    queryFn: () => body(api.GET("/api/receiver/")),
  });
  if (!receiver) return <Pending error={error} />;
  const save = (values: Record<string, string>) =>
    body(api.PATCH("/api/receiver/", { body: { ...values, enabled: "enabled" in values } }));
  const state = receiver.enabled
    ? `Listening as ${receiver.ae_title} on ${receiver.address}, port ${receiver.port}, for the senders above.`
    : "Off. DICOM senders cannot connect until it is switched on.";
  return (
    <Section title="DICOM receiver">
      <Paper withBorder p="sm">
        <Group justify="space-between">
          <Text size="sm" c={receiver.problem ? "red.3" : undefined}>
            {receiver.problem || state}
          </Text>
          {is_superuser && (
            <Dialog label="Set up" title="DICOM receiver" size="compact-sm" variant="default">
              {(close) => (
                <Form verb="Save" submit={save} onDone={close}>
                  <TextInput
                    name="ae_title"
                    label="AE title"
                    defaultValue={receiver.ae_title}
                    required
                  />
                  <TextInput
                    name="address"
                    label="Listen on"
                    description="0.0.0.0 lets other machines connect"
                    defaultValue={receiver.address}
                    required
                  />
                  <TextInput
                    name="port"
                    label="Port"
                    type="number"
                    defaultValue={receiver.port}
                    required
                  />
                  <Checkbox name="enabled" label="Switched on" defaultChecked={receiver.enabled} />
                </Form>
              )}
            </Dialog>
          )}
        </Group>
      </Paper>
    </Section>
  );
}
