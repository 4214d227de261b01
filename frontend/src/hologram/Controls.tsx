import { Button, Group, Slider, Stack, Tabs, Text } from "@mantine/core";

import { actionsFor, TABS, type Action } from "./actions";
import type { Session, Snapshot } from "./Session";

export function ActionButton({
  action: { label, detail, pressed, wide, run },
}: {
  action: Action;
}) {
  return (
    <Button
      size="compact-sm"
      h="auto"
      py={7}
      px={6}
      fw={500}
      fz={13}
      flex={wide ? "1 1 0" : "1 1 auto"}
      variant={pressed ? "light" : "default"}
      aria-pressed={pressed}
      onClick={run}
    >
      <span>
        {label}
        {detail && (
          <Text span display="block" size="xs" c="dimmed" mt={3} truncate>
            {detail}
          </Text>
        )}
      </span>
    </Button>
  );
}

export function Controls({
  session,
  snapshot: { state, locked },
}: {
  session: Session;
  snapshot: Snapshot;
}) {
  if (!state || locked) return null;
  const actions = actionsFor(session);
  const [cut] = state.scene.slices;
  return (
    <Tabs
      defaultValue="View"
      onChange={(tab) => tab === "Studies" && session.say({ type: "browse", page: 0 })}
    >
      <Tabs.List grow mb="sm">
        {TABS.map((tab) => (
          <Tabs.Tab key={tab} value={tab}>
            {tab}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {TABS.map((tab) => (
        <Tabs.Panel key={tab} value={tab}>
          <Stack gap="xs">
            {actions[tab]
              .filter((row) => row.length)
              .map((row, index) => (
                <Group key={index} gap={4}>
                  {row.map((action) => (
                    <ActionButton key={action.label} action={action} />
                  ))}
                </Group>
              ))}
            {tab === "View" && cut && (
              <Slider
                thumbLabel="Slice position"
                label={null}
                min={0}
                max={1}
                step={0.005}
                value={cut.at}
                onChange={(at) => session.change({ slices: [{ ...cut, at }] })}
              />
            )}
            {tab === "Share" && (
              <Text size="xs" c="dimmed">
                Others see where you point. Double-click a surface to mark it.
              </Text>
            )}
          </Stack>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
