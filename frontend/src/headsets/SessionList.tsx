import { Button, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";

import { api, body } from "../api/client";

export function SessionList() {
  const sessions = useQuery({
    queryKey: ["sessions"],
    queryFn: () => body(api.GET("/api/sessions/")),
    refetchInterval: 2000,
  });
  return (
    <Stack gap="xs" maw={756}>
      {sessions.data?.results.map(({ id, host, patient }) => (
        <Button key={id} component={Link} to={`/sessions/${id}`} size="md" variant="light">
          Join {host}: {patient ?? "no scan loaded"}
        </Button>
      ))}
      {sessions.data?.count === 0 && (
        <Text size="sm" c="dimmed">
          No session is live. Open one from a study with “3D and headsets”.
        </Text>
      )}
    </Stack>
  );
}
