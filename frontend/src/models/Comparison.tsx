import {
  Alert,
  Button,
  Group,
  Image,
  NativeSelect,
  SimpleGrid,
  Text,
  Textarea,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { JobProgress } from "../jobs/JobCard";
import { isActive, pollWhileActive } from "../jobs/live";
import { Dialog } from "../shell/Dialog";
import { Form } from "../shell/Form";
import { Grid } from "../shell/Grid";
import { Section } from "../shell/Page";
import { Pager } from "../shell/Pager";
import { Inputs, type Chosen } from "./Inputs";
import { titleOf, type Model, type Task } from "./queries";

type Score = Schema<"Score">;
const CASES_A_PAGE = 8;

const keyOf = (inputs: Chosen) =>
  JSON.stringify(
    Object.entries(inputs)
      .map(([name, ids]) => [name, ids.toSorted()])
      .toSorted(),
  );
const figure = (value?: number) => value?.toFixed(Math.abs(value) < 10 ? 3 : 2) ?? "–";

/** A model and a rival on one frozen test split, and the way to promote it. */
export function Comparison({ model, task, rivals }: { model: Model; task: Task; rivals: Model[] }) {
  const [rivalId, setRivalId] = useState(rivals.find((each) => each.current)?.id ?? "");
  const rival = rivals.find(({ id }) => id === rivalId);
  const pair = rival ? [model, rival] : [model];
  const sha256 = pair.map((each) => each.sha256);
  const { data: all = [] } = useQuery({
    queryKey: ["scores", sha256],
    queryFn: () => body(api.GET("/api/scores/", { params: { query: { sha256 } } })),
    refetchInterval: ({ state }) => pollWhileActive(state.data?.map((score) => score.job)),
  });
  const [chosen, setInputs] = useState<Chosen>();
  const inputs = chosen ?? all.find((score) => score.model.id === model.id)?.inputs ?? {};
  const scores = pair.map(({ id }) =>
    all.find((score) => score.model.id === id && keyOf(score.inputs) === keyOf(inputs)),
  );
  const evaluate = useAction(() =>
    Promise.all(
      pair.map(({ id }) =>
        body(api.POST("/api/models/{id}/evaluate/", { ...byId(id), body: { inputs } })),
      ),
    ),
  );
  const done = scores.filter((score): score is Score => Boolean(score?.headline));
  const complete = done.length === pair.length;
  return (
    <Section title="Comparison on a test split">
      <Group align="end" gap="xs">
        <Inputs wanted={task.inputs} team={model.team} value={inputs} onChange={setInputs} />
        <NativeSelect
          label="Against"
          value={rivalId}
          onChange={({ target }) => setRivalId(target.value)}
          data={[
            { value: "", label: "No other model" },
            ...rivals.map((each) => ({
              value: each.id,
              label: `${titleOf(each)}${each.current ? ", in use" : ""}`,
            })),
          ]}
        />
        {!complete && (
          <Button loading={evaluate.isPending} onClick={() => evaluate.mutate()}>
            {rival ? "Score both" : "Score"}
          </Button>
        )}
        {complete && rival?.current && (
          <Dialog label="Promote" title={`Use ${model.name} in place of ${rival.name}`}>
            {(close) => (
              <Form
                verb="Promote"
                onDone={close}
                submit={(given: { reason: string }) =>
                  body(api.POST("/api/models/{id}/promote/", { ...byId(model.id), body: given }))
                }
              >
                <Textarea
                  name="reason"
                  label="Reason"
                  description="New work uses it at once. Earlier results keep their model."
                  required
                  data-autofocus
                />
              </Form>
            )}
          </Dialog>
        )}
      </Group>
      {scores.map(
        (score) =>
          score &&
          (isActive(score.job) ? (
            <JobProgress key={score.id} job={score.job} />
          ) : (
            score.job.error && (
              <Alert key={score.id} color="red">
                {score.job.error}
              </Alert>
            )
          )),
      )}
      {complete && <Results scores={done} />}
    </Section>
  );
}

function Results({ scores }: { scores: Score[] }) {
  const [page, setPage] = useState(1);
  const titles = scores.map((score) => titleOf(score.model));
  const byName = scores.map((score) => new Map(score.cases.map((each) => [each.name, each])));
  const names = [...new Set(byName.flatMap((cases) => [...cases.keys()]))];
  const pictured = (name: string) => Number(byName.some((cases) => cases.get(name)?.picture_url));
  const shown = names
    .toSorted((a, b) => pictured(b) - pictured(a))
    .slice((page - 1) * CASES_A_PAGE, page * CASES_A_PAGE);
  const figures = [...new Set(scores.flatMap((score) => Object.keys(score.headline ?? {})))];
  return (
    <>
      {byName.some((cases) => cases.size < names.length) && (
        <Alert color="yellow">
          One model was trained on some of these patients or videos, and is not scored on them. The
          overall figures are of different cases: compare case by case.
        </Alert>
      )}
      <Grid
        rows={[
          ["", ...titles],
          ["Cases", ...byName.map((cases) => cases.size)],
          ...figures.map((key) => [key, ...scores.map((score) => figure(score.headline?.[key]))]),
        ]}
      />
      <details>
        <summary>All figures</summary>
        {scores.map((score, at) => (
          <Section key={score.id} title={titles[at] ?? ""}>
            {score.tables.map((rows, number) => (
              <Grid key={number} rows={rows} />
            ))}
          </Section>
        ))}
      </details>
      {shown.map((name) => (
        <SimpleGrid key={name} cols={scores.length} role="group" aria-label={name}>
          {byName.map((cases, at) => (
            <div key={at}>
              <Text size="sm" fw={500} truncate>
                {name}: {scores[at]?.model.name}
              </Text>
              <Text size="xs" c="dimmed" mb={4}>
                {cases.has(name)
                  ? Object.entries(cases.get(name)?.scores ?? {})
                      .map(([key, value]) => `${key} ${figure(value)}`)
                      .join(" · ")
                  : "Trained on it"}
              </Text>
              {cases.get(name)?.picture_url && (
                <Image
                  src={cases.get(name)?.picture_url}
                  alt=""
                  radius="sm"
                  mah={260}
                  w="auto"
                  maw="100%"
                  fit="contain"
                />
              )}
            </div>
          ))}
        </SimpleGrid>
      ))}
      <Pager count={names.length} perPage={CASES_A_PAGE} page={page} onChange={setPage} />
    </>
  );
}
