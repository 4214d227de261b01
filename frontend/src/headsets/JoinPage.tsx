import { Anchor, Button, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { api, body } from "../api/client";
import { Entrance } from "../entrance/Entrance";
import { Pending } from "../shell/Failure";
import { Qr } from "./Qr";
import { SessionList } from "./SessionList";
import { useStartSession } from "./useStartSession";

/** What a headset opens. Nobody types anything here. */
export function Component() {
  const { data: pairing, error } = useQuery({
    queryKey: ["pairing"],
    queryFn: () => body(api.POST("/api/pairing/")),
    refetchInterval: 1500,
  });
  const start = useStartSession();
  if (!pairing) return <Pending error={error} />;
  return (
    <Entrance title={pairing.paired ? pairing.name : "Pair this device"}>
      <Stack align={pairing.paired ? "stretch" : "center"}>
        {pairing.paired ? (
          <>
            <SessionList />
            <Button
              size="md"
              variant="default"
              loading={start.isPending}
              onClick={() => start.mutate()}
            >
              Start a session
            </Button>
          </>
        ) : (
          <>
            <Text size="sm">
              Have a signed-in clinician enter this code under Headsets, or scan it.
            </Text>
            <Text fz={44} fw={700} lts={6} c="white" data-code>
              {pairing.code}
            </Text>
            <Qr url={`${location.origin}/headsets#${pairing.code}`} />
          </>
        )}
        <Anchor href="/check" size="sm">
          Check this device
        </Anchor>
      </Stack>
    </Entrance>
  );
}
