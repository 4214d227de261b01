import { Anchor, Container, Group, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";

interface Props {
  title: string;
  /** The list that this page is one of. */
  within?: [label: string, to: string];
  facts?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, within, facts, actions, children }: Props) {
  return (
    <Container size="xl" py="lg">
      <Stack>
        <Group gap="xs" align="end">
          <div style={{ flex: "1 1 280px", minWidth: 0, overflowWrap: "anywhere" }}>
            {within && (
              <Anchor component={Link} to={within[1]} size="xs">
                {within[0]}
              </Anchor>
            )}
            <Title order={1} size="h3">
              {title}
            </Title>
            {facts && (
              <Text size="sm" c="dimmed">
                {facts}
              </Text>
            )}
          </div>
          {actions}
        </Group>
        {children}
      </Stack>
    </Container>
  );
}

export function Section({
  title,
  actions,
  children,
}: Pick<Props, "title" | "actions" | "children">) {
  return (
    <Stack component="section" aria-label={title} gap="xs" mt="xs">
      <Group gap="xs">
        <h2 className="section-title" style={{ flex: 1 }}>
          {title}
        </h2>
        {actions}
      </Group>
      {children}
    </Stack>
  );
}

/** Stands in for a list with nothing in it, and says what to do. */
export function Empty({ action, children }: { action?: ReactNode; children: ReactNode }) {
  return (
    <Paper withBorder p="xl" style={{ borderStyle: "dashed" }}>
      <Stack align="center" gap="sm" ta="center">
        <Text c="dimmed" maw={560} size="sm">
          {children}
        </Text>
        {action}
      </Stack>
    </Paper>
  );
}
