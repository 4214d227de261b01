import { Anchor, Badge, Button, Group, Paper, Tabs, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "react-router";

import { api, body } from "../api/client";
import { useAction } from "../api/queries";
import { JobCard, JobProgress } from "../jobs/JobCard";
import { isActive, pollWhileActive } from "../jobs/live";
import { Dialog } from "../shell/Dialog";
import { Message, Pending } from "../shell/Failure";
import { capitalised, moment } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Page, Section } from "../shell/Page";
import { useTeam } from "../shell/useTeam";
import { Transfers } from "../upload/TransferCard";
import { AddModel } from "./AddModel";
import { Experiments } from "./Experiments";
import { NewRun } from "./NewRun";
import { stateOf, titleOf, useModels, useTasks, type Task } from "./queries";

export function ModelsPage() {
  const { team, teamSelect } = useTeam("admin");
  const { data: tasks, error } = useTasks(team);
  const [search, setSearch] = useSearchParams();
  if (!team)
    return (
      <Message title="Only admins train models">
        Ask whoever runs this site for the admin role in a team.
      </Message>
    );
  if (!tasks) return <Pending error={error} />;
  const tab = search.get("task") ?? tasks[0]?.name;
  const task = tasks.find(({ name }) => name === tab);
  return (
    <Page title="Models" actions={teamSelect}>
      <Tabs value={tab} onChange={(task) => setSearch({ task: task ?? "" })}>
        <Tabs.List>
          {[...tasks, { name: "experiments", title: "Experiments" }].map(({ name, title }) => (
            <Tabs.Tab key={name} value={name}>
              {title}
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </Tabs>
      {task ? <Registry task={task} team={team} /> : <Experiments team={team} />}
    </Page>
  );
}

function Registry({ task, team }: { task: Task; team: number }) {
  const ours = (row: { team: number; task: string }) => row.team === team && row.task === task.name;
  const models = useModels().data?.filter(ours) ?? [];
  const runs = useQuery({
    queryKey: ["runs"],
    queryFn: () => body(api.GET("/api/runs/")),
    refetchInterval: ({ state }) => pollWhileActive(state.data?.results.map((run) => run.job)),
  }).data?.results.filter(ours);
  const promotions = useQuery({
    queryKey: ["promotions"],
    queryFn: () => body(api.GET("/api/promotions/")),
  }).data?.results.filter(ours);
  const adoptions = useQuery({
    queryKey: ["adoptions"],
    queryFn: () =>
      body(api.GET("/api/jobs/", { params: { query: { kind: ["adopt"], noteworthy: true } } })),
    refetchInterval: ({ state }) => pollWhileActive(state.data?.results),
  });
  const rollBack = useAction(() =>
    body(
      api.POST("/api/promotions/roll-back/{task}/", {
        params: { path: { task: task.name }, query: { team: `${team}` } },
      }),
    ),
  );
  const link = (to: string, text: string) => (
    <Anchor component={Link} to={to} size="sm">
      {text}
    </Anchor>
  );
  return (
    <>
      <Paper withBorder p="md" component="section" aria-label="In use">
        <Group>
          <Text flex={1}>In use: {link(`/models/${task.current.id}`, titleOf(task.current))}</Text>
          {task.rolls_back_to && (
            <Button
              variant="default"
              loading={rollBack.isPending}
              onClick={() => rollBack.mutate()}
            >
              Roll back to {task.rolls_back_to.name}
            </Button>
          )}
          <Dialog label="Add a model file" variant="default">
            {(close) => <AddModel task={task} team={team} onDone={close} />}
          </Dialog>
          <Dialog label="Train a model" title={task.title} wide>
            {() => <NewRun task={task} team={team} models={models} />}
          </Dialog>
        </Group>
      </Paper>
      <Transfers place="models" />
      {adoptions.data?.results.map((job) => (
        <JobCard key={job.id} job={job} />
      ))}
      {runs && runs.length > 0 && (
        <Section title="Training runs">
          <Grid
            rows={[
              ["Name", "Data", "Started", "State"],
              ...runs.map((run) => [
                link(`/runs/${run.id}`, run.name),
                run.data,
                moment(run.created_at),
                isActive(run.job) ? <JobProgress job={run.job} /> : capitalised(stateOf(run)),
              ]),
            ]}
          />
        </Section>
      )}
      <Section title="Registry">
        <Grid
          rows={[
            ["Model", "Origin", "From", "Added", ""],
            ...models.map((model) => [
              link(`/models/${model.id}`, titleOf(model)),
              model.origin,
              model.lineage.at(-1)?.name ?? "–",
              moment(model.created_at),
              model.current && <Badge variant="light">In use</Badge>,
            ]),
          ]}
        />
      </Section>
      {promotions && promotions.length > 0 && (
        <Section title="Promotions">
          <Grid
            rows={[
              ["When", "Model", "In place of", "By", "Reason"],
              ...promotions.map((each) => [
                moment(each.created_at),
                titleOf(each.model),
                titleOf(each.replaced),
                each.by,
                each.reason,
              ]),
            ]}
          />
        </Section>
      )}
    </>
  );
}
