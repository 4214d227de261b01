import { Alert, Group, Image, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, byId, type Schema } from "../api/client";
import { JobProgress } from "../jobs/JobCard";
import { isActive, pollWhileActive } from "../jobs/live";
import { Careful, Dialog } from "../shell/Dialog";
import { Form } from "../shell/Form";
import { moment } from "../shell/format";
import { Grid } from "../shell/Grid";
import { NumberField } from "../shell/NumberField";
import { Empty, Section } from "../shell/Page";
import { Inputs, type Chosen } from "./Inputs";

export function Experiments({ team }: { team: number }) {
  const { data: kinds = [] } = useQuery({
    queryKey: ["experiment kinds"],
    queryFn: () => body(api.GET("/api/experiments/kinds/")),
  });
  const { data } = useQuery({
    queryKey: ["experiments"],
    queryFn: () => body(api.GET("/api/experiments/")),
    refetchInterval: ({ state }) => pollWhileActive(state.data?.results.map((each) => each.job)),
  });
  const start = (
    <Dialog label="Run an experiment">
      {(close) => <NewExperiment kinds={kinds} team={team} onDone={close} />}
    </Dialog>
  );
  return (
    <>
      <Empty action={start}>
        Repeat a paper's comparison on your own data: every variant is trained for the same time,
        then measured on the test split.
      </Empty>
      {data?.results
        .filter((each) => each.team === team)
        .map(({ id, job, tables, notes, sheet_url: sheet, ...rest }) => (
          <Section
            key={id}
            title={kinds.find(({ name }) => name === rest.name)?.title ?? rest.name}
            actions={
              <Careful
                size="compact-xs"
                label="Delete"
                question="Delete this experiment?"
                run={() => body(api.DELETE("/api/experiments/{id}/", byId(id)))}
              >
                It stops, and its findings go.
              </Careful>
            }
          >
            <Text size="sm" c="dimmed">
              {rest.data} · {rest.minutes} minutes each · {moment(rest.created_at)}
            </Text>
            {isActive(job) && <JobProgress job={job} />}
            {job.error && <Alert color="red">{job.error}</Alert>}
            {tables.map((rows, at) => (
              <Grid key={at} rows={rows} />
            ))}
            <Text size="sm">{notes.join(" ")}</Text>
            {sheet && (
              <Image
                src={sheet}
                alt="Each variant's results side by side"
                w="auto"
                maw="100%"
                mr="auto"
              />
            )}
          </Section>
        ))}
    </>
  );
}

function NewExperiment({
  kinds,
  team,
  onDone,
}: {
  kinds: Schema<"ExperimentKind">[];
  team: number;
  onDone: () => void;
}) {
  const [at, setAt] = useState(0);
  const [inputs, setInputs] = useState<Chosen>({});
  const kind = kinds[at];
  const run = (values: object) =>
    body(
      api.POST("/api/experiments/", {
        params: { query: { team: `${team}` } },
        body: { ...values, inputs } as never,
      }),
    );
  return (
    <Form verb="Run" submit={run} onDone={onDone}>
      <NativeSelect
        name="name"
        label="Experiment"
        description={`It fetches from the model hub: ${kind?.download}`}
        data={kinds.map(({ name, title }) => ({ value: name, label: title }))}
        onChange={({ target }) => (setAt(target.selectedIndex), setInputs({}))}
      />
      <Inputs wanted={kind?.inputs ?? {}} team={team} value={inputs} onChange={setInputs} />
      {kind?.optional.map((name) => (
        <Text key={name} size="xs" c="dimmed">
          “{name}” can stay empty.
        </Text>
      ))}
      <Group grow>
        <NumberField step="any" name="minutes" label="Minutes a variant" defaultValue={10} />
        <NumberField name="most" label="Most items to score" defaultValue={48} />
      </Group>
    </Form>
  );
}
