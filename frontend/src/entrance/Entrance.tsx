import { Center, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

import { NOTICE } from "../shell/format";
import { Logo } from "../shell/Logo";

/** The frame of every page that needs no sign-in. */
export function Entrance({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Center component="main" mih="100vh" p="md">
      <Stack w={380} gap="lg">
        <Logo />
        <Paper withBorder p="xl" bg="dark.6">
          <Title order={1} size="h3" mb="md">
            {title}
          </Title>
          {children}
        </Paper>
        <Text size="xs" c="dimmed">
          {NOTICE}
        </Text>
      </Stack>
    </Center>
  );
}
