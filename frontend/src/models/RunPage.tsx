import "@mantine/charts/styles.css";

import { LineChart } from "@mantine/charts";
import { Alert, Button, Image, SimpleGrid, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams } from "react-router";

import { api, body, byId } from "../api/client";
import { useAction } from "../api/queries";
import { JobProgress } from "../jobs/JobCard";
import { isActive } from "../jobs/live";
import { Careful } from "../shell/Dialog";
import { Pending } from "../shell/Failure";
import { capitalised, spoken } from "../shell/format";
import { Page, Section } from "../shell/Page";
import { SERIES_COLOURS } from "../shell/theme";
import { stateOf, titleOf } from "./queries";

export function Component() {
  const { id = "" } = useParams();
  const navigate = useNavigate();
  const { data: run, error } = useQuery({
    queryKey: ["run", id],
    queryFn: () => body(api.GET("/api/runs/{id}/", byId(id))),
    refetchInterval: ({ state }) => Boolean(state.data && isActive(state.data.job)) && 1500,
  });
  const pause = useAction(() => body(api.POST("/api/runs/{id}/pause/", byId(id))));
  const resume = useAction(() => body(api.POST("/api/runs/{id}/resume/", byId(id))));
  const cancel = useAction((job: string) => body(api.POST("/api/jobs/{id}/cancel/", byId(job))));
  if (!run) return <Pending error={error} />;
  const { job, history, model } = run;
  const [state, list] = [stateOf(run), `/models?task=${run.task}`];
  const validations = history?.validations ?? [];
  const best = validations.toSorted((a, b) =>
    a.higher_is_better ? b.value - a.value : a.value - b.value,
  )[0];
  const button = (label: string, onClick: () => void) => (
    <Button variant="default" onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <Page
      title={run.name}
      within={["Models", list]}
      facts={`${capitalised(state)} · ${run.data} · preset ${run.preset} · from ${run.start ? titleOf(run.start) : "scratch"}`}
      actions={
        <>
          {isActive(job) && !run.paused && button("Pause", () => pause.mutate())}
          {!isActive(job) && state !== "finished" && button("Resume", () => resume.mutate())}
          {isActive(job) ? (
            button("Cancel", () => cancel.mutate(job.id))
          ) : (
            <Careful
              label="Delete run"
              question={`Delete the run ${run.name}?`}
              run={() => body(api.DELETE("/api/runs/{id}/", byId(id)))}
              onDone={() => navigate(list)}
            >
              Its curves and any checkpoint go. A model that it made stays.
            </Careful>
          )}
          {model && (
            <Button component={Link} to={`/models/${model.id}`}>
              Compare the model
            </Button>
          )}
        </>
      }
    >
      {isActive(job) && <JobProgress job={job} />}
      {job.error && <Alert color="red">{job.error}</Alert>}
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
        <Section title="Loss">
          <Curves points={history?.losses ?? []} />
        </Section>
        <Section title={`Validation${best ? `: ${best.name}` : ""}`}>
          {best ? (
            <Curves
              dots
              points={validations.map(({ step, name, value }) => ({ step, [name]: value }))}
            />
          ) : null}
          <Text size="sm" c="dimmed">
            {best
              ? `The best so far is ${best.value.toPrecision(4)}, at step ${best.step}. That checkpoint is the one that is kept.`
              : "None yet. If the data has no validation split, the last checkpoint is kept."}
          </Text>
        </Section>
        {Object.keys(best?.others ?? {}).length > 0 && (
          <Section title="Also on validation">
            <Curves dots points={validations.map(({ step, others }) => ({ step, ...others }))} />
          </Section>
        )}
        {run.picture_url && (
          <Section title="Sample">
            <Image
              src={run.picture_url}
              alt="The model's work at the last validation"
              radius="md"
              maw={640}
            />
          </Section>
        )}
        <Section title="Settings">
          <Text size="sm" c="dimmed">
            {Object.entries(run.settings)
              .filter(([, value]) => value !== null)
              .map(([key, value]) => `${spoken(key)}: ${String(value)}`)
              .join(" · ")}
          </Text>
        </Section>
      </SimpleGrid>
    </Page>
  );
}

function Curves({ points, dots = false }: { points: Record<string, number>[]; dots?: boolean }) {
  const names = Object.keys(points[0] ?? {}).filter((name) => name !== "step");
  return (
    <LineChart
      h={280}
      data={points}
      dataKey="step"
      series={names.map((name, at) => ({
        name,
        color: SERIES_COLOURS[at % SERIES_COLOURS.length],
      }))}
      curveType="linear"
      withDots={dots}
      withLegend
      valueFormatter={(value) => `${+value.toPrecision(3)}`}
      xAxisProps={{ type: "number", domain: [0, "dataMax"], allowDecimals: false }}
      yAxisProps={{ domain: ["auto", "auto"] }}
    />
  );
}
