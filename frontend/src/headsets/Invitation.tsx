import { Alert, Anchor, Code, Group, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body } from "../api/client";
import { Dialog } from "../shell/Dialog";
import { Form } from "../shell/Form";
import { teamsAs } from "../shell/me";
import { Qr } from "./Qr";

/** How a headset gets in, and the form that lets it. */
export function Invitation({ onDone }: { onDone?: () => void }) {
  const me = useQuery({ queryKey: ["inviter"], queryFn: () => body(api.GET("/api/me/")) }).data;
  const [paired, setPaired] = useState(0);
  const teams = me ? teamsAs(me, "clinician") : [];
  const url = `${location.origin}/join`;
  const approve = ({ team, ...device }: Record<"team" | "code" | "name", string>) =>
    body(api.POST("/api/devices/", { body: device, params: { query: { team } } }));
  return (
    <Stack>
      {["127.0.0.1", "localhost"].includes(location.hostname) && (
        <Alert color="yellow">
          No other device can reach this address. For headsets, start the site with{" "}
          <Code style={{ whiteSpace: "nowrap" }}>viscera serve --lan</Code> and open the address
          that it prints.
        </Alert>
      )}
      <Group align="start">
        <Qr url={url} />
        <Stack flex="1 1 240px" gap="sm" maw={560}>
          <Text size="sm">
            On the headset, scan this or open <Anchor href={url}>{url}</Anchor>. It shows a code.
            Approve only a code that you can see on a device in front of you.
          </Text>
          <Form
            key={paired}
            verb="Approve for 16 hours"
            submit={approve}
            onDone={() => {
              notifications.show({ message: "The device is paired." });
              setPaired(paired + 1);
              onDone?.();
            }}
          >
            <TextInput
              name="code"
              label="Code"
              defaultValue={paired ? "" : location.hash.slice(1)}
              autoComplete="off"
              required
              data-autofocus
            />
            <TextInput name="name" label="Device name" defaultValue="HoloLens" required />
            {teams.length > 1 && (
              <NativeSelect
                name="team"
                label="Team"
                data={teams.map(({ id, name }) => ({ value: `${id}`, label: name }))}
              />
            )}
          </Form>
        </Stack>
      </Group>
    </Stack>
  );
}

export function InviteButton() {
  return (
    <Dialog
      label="Add a headset"
      size="compact-sm"
      h={30}
      fz={13}
      variant="light"
      flex="1 1 auto"
      wide
    >
      {(close) => (
        <>
          <Invitation onDone={close} />
          <Text size="sm" c="dimmed" mt="md">
            Colleagues with an account find this session under Headsets.
          </Text>
        </>
      )}
    </Dialog>
  );
}
