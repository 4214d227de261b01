import { Anchor, Center, Loader, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

export function Message({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack align="center" gap="xs" p="xl" mt="10vh" ta="center">
      <Title order={1} size="h3">
        {title}
      </Title>
      <Text c="dimmed" maw={520}>
        {children}
      </Text>
    </Stack>
  );
}

/** What stands in for a query's data until it has come. */
export function Pending({ error }: { error?: Error | null }) {
  return error ? (
    <Message title="This could not be loaded">{error.message}</Message>
  ) : (
    <Center p="xl">
      <Loader aria-label="Loading" />
    </Center>
  );
}

export function NotFound() {
  return (
    <Message title="Nothing here">
      It may have been deleted, or belong to another team. Go to the{" "}
      <Anchor href="/">worklist</Anchor>.
    </Message>
  );
}

export function PageFailure() {
  return <Message title="This page has failed">Reload it. Nothing that was saved is lost.</Message>;
}
