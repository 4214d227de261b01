import { Group, Paper, Progress, Stack, Text } from "@mantine/core";

import type { Schema } from "../api/client";
import { count, percent, spoken } from "../shell/format";

export function CleansingReport({ report }: { report: Schema<"CleansingReport"> }) {
  const { frames, removed, reasons, decided_by: by, alpha, audit } = report;
  const agreement = alpha["keep or remove"];
  return (
    <Paper component="section" aria-label="Cleansing report" withBorder p="md">
      <Group align="start" gap="xl">
        <Stack gap={4} flex="1 1 300px">
          <Text fw={600} size="lg">
            Removed {removed.toLocaleString("en")} of {count(frames, "frame")}
          </Text>
          <Text size="sm" c="dimmed">
            People decided {count(by.person ?? 0, "frame")}.{" "}
            {typeof agreement === "number" &&
              `Their agreement on keeping or removing: α = ${agreement.toFixed(2)}. `}
            {audit && auditText(audit)}
          </Text>
        </Stack>
        <Stack gap={2} flex="1 1 300px">
          {Object.entries(reasons).map(([tag, number]) => (
            <Group key={tag} gap="xs" wrap="nowrap">
              <Text size="sm" w={110} truncate>
                {spoken(tag)}
              </Text>
              <Progress value={(100 * number) / removed} flex={1} aria-label={spoken(tag)} />
              <Text size="sm" w={56} ta="right">
                {number.toLocaleString("en")}
              </Text>
            </Group>
          ))}
        </Stack>
      </Group>
    </Paper>
  );
}

export function auditText({ accepted, sample, audited, wrong, bound }: Schema<"Audit">): string {
  const taken = `The model's word was taken for ${count(accepted, "frame")}.`;
  return bound === null
    ? `${taken} People have checked ${audited} of a random ${sample}.`
    : `${taken} It was wrong on ${wrong} of a random ${sample}, so on at most ${percent(bound)} of them all, with 95% confidence.`;
}
