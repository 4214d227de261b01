import { Badge, Button, Group, Paper, Tabs, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "react-router";

import { api, body } from "../api/client";
import { useAction } from "../api/queries";
import { JobCard, JobProgress } from "../jobs/JobCard";
import { isActive, pollWhileActive } from "../jobs/live";
import { Dialog } from "../shell/Dialog";
import { Message, Pending } from "../shell/Failure";
import { capitalised, moment } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Page, Section } from "../shell/Page";
import { TextLink } from "../shell/TextLink";
import { useTeam } from "../shell/useTeam";
import { Transfers } from "../upload/TransferCard";
import { AddModel } from "./AddModel";
import { Experiments } from "./Experiments";
import { NewRun } from "./NewRun";
import { stateOf, titleOf, useModels, useTasks, type Task } from "./queries";

export function Component() {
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
  const registries = tasks.filter(({ name, registry }) => name === registry);
  const wanted = search.get("task") ?? tasks[0]?.name;
  const tab = tasks.find(({ name }) => name === wanted)?.registry ?? wanted;
  const task = tasks.find(({ name }) => name === tab);
  const methods = tasks.filter(({ registry }) => registry === tab);
  return (
    <Page title="Models" actions={teamSelect}>
      <Tabs value={tab} onChange={(task) => setSearch({ task: task ?? "" })}>
        <Tabs.List>
          {[...registries, { name: "experiments", title: "Experiments" }].map(({ name, title }) => (
            <Tabs.Tab key={name} value={name}>
              {title}
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </Tabs>
      {task ? <Registry task={task} methods={methods} team={team} /> : <Experiments team={team} />}
    </Page>
  );
}

/** `methods` are the task itself and the baselines that stand in for it. */
function Registry({ task, methods, team }: { task: Task; methods: Task[]; team: number }) {
  const ours = (row: { team: number; task: string }) =>
    row.team === team && methods.some(({ name }) => name === row.task);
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
  return (
    <>
      <Paper withBorder p="md" component="section" aria-label="In use">
        <Group>
          <Text flex="1 0 auto" maw="100%">
            In use: <TextLink to={`/models/${task.current.id}`}>{titleOf(task.current)}</TextLink>
          </Text>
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
          {methods.toReversed().map((each) => (
            <Dialog
              key={each.name}
              label={each === task ? "Train a model" : `Train the ${each.name}`}
              variant={each === task ? undefined : "default"}
              title={each.title}
              wide
            >
              {() => (
                <NewRun
                  task={each}
                  team={team}
                  models={models.filter(({ card }) => card.task === each.name)}
                />
              )}
            </Dialog>
          ))}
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
                <TextLink to={`/runs/${run.id}`}>{run.name}</TextLink>,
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
              <TextLink to={`/models/${model.id}`}>{titleOf(model)}</TextLink>,
              model.origin,
              model.lineage.at(-1)?.name ?? "–",
              moment(model.created_at),
              model.current && (
                <Badge variant="light" miw="max-content">
                  In use
                </Badge>
              ),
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
