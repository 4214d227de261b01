import { Badge, Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Careful } from "../shell/Dialog";
import { moment } from "../shell/format";
import { useMe } from "../shell/me";
import { KINDS, valueOf, type Direction, type Route } from "./routes";

interface Props {
  direction: Direction;
  route: Route;
  onEdit: () => void;
}

export function RouteCard({ direction, route, onEdit }: Props) {
  const mayEdit = useMe().is_superuser || route.kind === "email";
  const kind = KINDS[direction][route.kind];
  const test = useMutation({
    mutationFn: () => body(api.POST(`/api/${direction}/{id}/test/`, byId(route.id))),
  });
  const where = kind?.fields
    .filter((field) => field.name !== "quiet_s")
    .map((field) => valueOf(route, field));
  return (
    <Paper withBorder p="sm" className="job">
      <Stack gap={4}>
        <Group gap="xs">
          <Text fw={500} c="white">
            {route.name}
          </Text>
          {!route.enabled && (
            <Badge color="gray" variant="light">
              Off
            </Badge>
          )}
          {"approved_only" in route && route.approved_only && (
            <Badge variant="light">Approved only</Badge>
          )}
          <Group gap={6} ml="auto">
            <Button
              size="compact-sm"
              variant="default"
              loading={test.isPending}
              onClick={() => test.mutate()}
            >
              Test
            </Button>
            {mayEdit && (
              <>
                <Button size="compact-sm" variant="default" onClick={onEdit}>
                  Edit
                </Button>
                <Careful
                  size="compact-sm"
                  label="Remove"
                  question={`Remove ${route.name}?`}
                  run={() => body(api.DELETE(`/api/${direction}/{id}/`, byId(route.id)))}
                >
                  Nothing more will pass this way. Studies and results stay as they are.
                </Careful>
              </>
            )}
          </Group>
        </Group>
        <Text size="sm" c="dimmed">
          {[kind?.title, ...(where ?? []), `team ${route.team_name}`].join(" · ")}
        </Text>
        {"delivered" in route ? <Deliveries destination={route} /> : <Receipts inlet={route} />}
        <Text size="sm" role="status" c={test.error ? "red.3" : "accent.3"}>
          {test.error?.message ?? test.data?.detail}
        </Text>
      </Stack>
    </Paper>
  );
}

function Receipts({ inlet }: { inlet: Schema<"Inlet"> }) {
  return (
    <>
      <Text size="sm" c="dimmed">
        {inlet.last_received_at
          ? `Last received ${moment(inlet.last_received_at)}.`
          : "Nothing received yet."}
      </Text>
      {inlet.problem && (
        <Text size="sm" c="red.3">
          {inlet.problem}
        </Text>
      )}
      {inlet.failed_imports > 0 && (
        <Text size="sm" c="red.3">
          Failed imports: {inlet.failed_imports}. The team's clinicians see why on their worklist.
        </Text>
      )}
    </>
  );
}

function Deliveries({ destination }: { destination: Schema<"Destination"> }) {
  const retry = useAction(() =>
    body(api.POST("/api/destinations/{id}/retry/", byId(destination.id))),
  );
  return (
    <>
      <Text size="sm" c="dimmed">
        Delivered: {destination.delivered}.
      </Text>
      {destination.undelivered.map(({ id, state, stage, error, created_at, due_at }) => (
        <Text key={id} size="sm" c={state === "failed" ? "red.3" : "yellow.3"}>
          Result of {moment(created_at)}: {error || stage || "Waiting."}{" "}
          {state === "queued" && `Next try ${moment(due_at)}.`}
        </Text>
      ))}
      {destination.undelivered.length > 0 && (
        <Button size="compact-sm" variant="light" w="fit-content" onClick={() => retry.mutate()}>
          Send now
        </Button>
      )}
    </>
  );
}
