import { Badge, Code, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { api, body } from "../api/client";
import { Pending } from "../shell/Failure";
import { capitalised, moment } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Empty, Page, Section } from "../shell/Page";

const GIB = 2 ** 30;
const LOW_GIB = 5;

export function Component() {
  const { data, error } = useQuery({
    queryKey: ["operation"],
    queryFn: () => body(api.GET("/api/operation/")),
    refetchInterval: 3000,
  });
  if (!data) return <Pending error={error} />;
  return (
    <Page
      title="Operation"
      facts={`${data.hospital_mode ? "Hospital" : "Embedded"} mode. The counts are of all teams.`}
    >
      <Group gap="xs">
        {Object.entries(data.services).map(([name, up]) => (
          <State key={name} good={up} text={`${name} ${up ? "up" : "down"}`} />
        ))}
        {Object.entries(data.free_bytes).map(([name, free]) => (
          <State
            key={name}
            good={free > LOW_GIB * GIB}
            text={`${(free / GIB).toFixed(0)} GiB free for ${name}`}
          />
        ))}
      </Group>
      <Section title="Queues">
        <Grid
          rows={[
            ["Queue", "Workers", "Running", "Waiting", "Longest wait", "Failed in a day"],
            ...data.queues.map(
              ({ name, workers, running, queued, longest_wait_s: wait, failed }) => [
                name,
                workers || <State key="none" good={false} text="None" />,
                running,
                queued,
                queued
                  ? wait < 120
                    ? `${wait.toFixed(0)} s`
                    : `${(wait / 60).toFixed(0)} min`
                  : "–",
                failed,
              ],
            ),
          ]}
        />
      </Section>
      <Section title="Workers">
        {data.workers.length ? (
          <Grid
            rows={[
              ["Host and process", "State", "Queues", "GPU", "Since"],
              ...data.workers.map(({ name, alive, running, queues, gpu, started_at }) => [
                name,
                <State
                  key="state"
                  good={alive}
                  text={alive ? running.join(", ") || "Idle" : "Silent"}
                />,
                <Text key="queues" size="xs" maw={380}>
                  {queues.join(", ")}
                </Text>,
                gpu || "Any",
                moment(started_at),
              ]),
            ]}
          />
        ) : (
          <Empty>
            No job can run. Start one with <Code>viscera worker</Code>.
          </Empty>
        )}
      </Section>
    </Page>
  );
}

function State({ good, text }: { good: boolean; text: string }) {
  return (
    <Badge
      variant="light"
      color={good ? undefined : "red"}
      tt="none"
      styles={{ label: { overflow: "visible" } }}
    >
      {capitalised(text)}
    </Badge>
  );
}
