import { Anchor, Button, CloseButton, Group, Paper, Progress, Stack, Text } from "@mantine/core";

import { api, body, byId } from "../api/client";
import { useAction } from "../api/queries";
import { count } from "../shell/format";
import { TextLink } from "../shell/TextLink";
import { isActive, useLiveJob, type Job, type Progressing } from "./live";

const LISTED = 1000;

export function JobProgress({ job: stored }: { job: Progressing }) {
  const job = useLiveJob(stored);
  return (
    <Stack gap={4} miw={140}>
      <Progress
        value={Math.max(100 * job.progress, 4)}
        size="sm"
        animated
        aria-label={job.title ?? "Progress"}
      />
      <Text size="xs" c="dimmed">
        {job.stage || "Waiting for its turn"}
      </Text>
    </Stack>
  );
}

/** One job: its progress while it runs, then what came of it and what to do next. */
export function JobCard({ job }: { job: Job }) {
  const cancel = useAction(() => body(api.POST("/api/jobs/{id}/cancel/", byId(job.id))));
  const retry = useAction(() => body(api.POST("/api/jobs/{id}/retry/", byId(job.id))));
  const dismiss = useAction(() => body(api.DELETE("/api/jobs/{id}/", byId(job.id))));
  const stopped = job.state === "failed" || job.state === "cancelled";
  return (
    <Paper withBorder p="sm" data-state={job.state} className="job">
      <Stack gap={6}>
        <Group wrap="nowrap" gap="xs">
          <Text size="sm" fw={500} flex={1} truncate>
            {job.title}
          </Text>
          {stopped && (
            <Button size="compact-xs" variant="default" onClick={() => retry.mutate()}>
              Try again
            </Button>
          )}
          {isActive(job) ? (
            <Button size="compact-xs" variant="default" onClick={() => cancel.mutate()}>
              Cancel
            </Button>
          ) : (
            <CloseButton size="sm" aria-label="Dismiss" onClick={() => dismiss.mutate()} />
          )}
        </Group>
        {isActive(job) ? <JobProgress job={job} /> : <Outcome job={job} />}
      </Stack>
    </Paper>
  );
}

function Outcome({ job }: { job: Job }) {
  const { studies = [], notes = [], left_out: leftOut = [] } = job.result;
  if (job.state !== "succeeded") {
    return (
      <Text size="sm" c={job.error ? "red.3" : "dimmed"} role={job.error ? "alert" : undefined}>
        {job.error || "Cancelled."}
      </Text>
    );
  }
  return (
    <>
      {notes.map((note) => (
        <Text key={note} size="sm" c="yellow.3">
          {note}
        </Text>
      ))}
      {leftOut.length > 0 && (
        <details>
          <summary>Left out: {count(leftOut.length, "file")}</summary>
          {leftOut.slice(0, LISTED).map(({ name, reason }, index) => (
            <Text key={index} size="xs" c="dimmed">
              {reason.endsWith(".") ? reason : `${name} is ${reason}.`}
            </Text>
          ))}
        </details>
      )}
      {studies.length === 1 && <TextLink to={`/studies/${studies[0]}`}>Open the study</TextLink>}
      {job.file_url && (
        <Anchor href={job.file_url} size="sm">
          Download
        </Anchor>
      )}
    </>
  );
}
