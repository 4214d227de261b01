import { Button, Group, Paper, Progress, Stack, Text } from "@mantine/core";

import { useTransfers, type Transfer } from "./transfers";

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

export function Transfers({ place }: { place: string }) {
  return useTransfers().map(
    (transfer, index) =>
      transfer.place === place && <TransferCard key={index} transfer={transfer} />,
  );
}

function TransferCard({ transfer }: { transfer: Transfer }) {
  const { title, bytes, sent, error } = transfer;
  return (
    <Paper withBorder p="sm" className="job" data-state={error && "failed"}>
      <Stack gap={6}>
        <Group wrap="nowrap" gap="xs">
          <Text size="sm" fw={500} flex={1} truncate>
            {title}
          </Text>
          {error && (
            <Button size="compact-xs" onClick={transfer.resume}>
              Resume
            </Button>
          )}
          <Button size="compact-xs" variant="default" onClick={transfer.discard}>
            Cancel
          </Button>
        </Group>
        <Progress value={(100 * sent) / (bytes || 1)} size="sm" aria-label={`Uploading ${title}`} />
        <Text size="xs" c={error ? "red.3" : "dimmed"}>
          {error ?? `Uploading: ${megabytes(sent)} of ${megabytes(bytes)} MB`}
        </Text>
      </Stack>
    </Paper>
  );
}
