import { Anchor, Button, Code, Text } from "@mantine/core";
import { Link, useNavigate, useParams } from "react-router";

import { api, body, byId } from "../api/client";
import { Careful } from "../shell/Dialog";
import { NotFound, Pending } from "../shell/Failure";
import { moment, spoken } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Page, Section } from "../shell/Page";
import { Comparison } from "./Comparison";
import { titleOf, useModels, useTasks } from "./queries";

export function Component() {
  const { id = "" } = useParams();
  const navigate = useNavigate();
  const { data: models, error, isFetching } = useModels();
  const model = models?.find((each) => each.id === id);
  const task = useTasks(model?.team).data?.find(({ name }) => name === model?.card.task);
  if (models && !model && !isFetching) return <NotFound />;
  if (!models || !model || !task) return <Pending error={error} />;
  const { card } = model;
  const list = `/models?task=${task.name}`;
  const rivals = models.filter(
    (each) => each.team === model.team && each.task === model.task && each !== model,
  );
  const metrics = flattened(card.metrics);
  return (
    <Page
      title={titleOf(model)}
      within={["Models", list]}
      facts={[
        model.current && "In use",
        task.title,
        model.origin,
        model.author,
        moment(model.created_at),
      ]
        .filter(Boolean)
        .join(" · ")}
      actions={
        <>
          <Button component="a" href={`/api/models/${id}/file/`} variant="default">
            Download
          </Button>
          {!model.bundled && !model.current && (
            <Careful
              label="Delete model"
              question={`Delete ${model.name}?`}
              run={() => body(api.DELETE("/api/models/{id}/", byId(id)))}
              onDone={() => navigate(list)}
            >
              Its file and its scores go for good.
            </Careful>
          )}
        </>
      }
    >
      <Comparison key={id} model={model} task={task} rivals={rivals} />
      <Section title="Card">
        <Grid
          rows={[
            [],
            ["Data", card.data],
            ["Licence", card.licence],
            [
              "Network",
              flattened(card.architecture)
                .map((pair) => pair.join(": "))
                .join(" · "),
            ],
            ["SHA-256", <Code style={{ overflowWrap: "anywhere" }}>{model.sha256}</Code>],
            [
              "Lineage",
              model.lineage.length
                ? model.lineage.map((each) => (
                    <Anchor
                      key={each.id}
                      component={Link}
                      to={`/models/${each.id}`}
                      size="sm"
                      mr="sm"
                    >
                      {titleOf(each)} →
                    </Anchor>
                  ))
                : "None of its forebears, if it has any, is in this registry.",
            ],
            ...card.runs.map((run, at) => [
              `Run ${at + 1}`,
              <>
                <Text size="sm">
                  {run.steps.toLocaleString("en")} steps in {run.minutes} minutes on {run.device}
                </Text>
                <Code style={{ overflowWrap: "anywhere" }}>{run.command}</Code>
              </>,
            ]),
          ]}
        />
        {metrics.length > 0 && (
          <details>
            <summary>Scores on held-out data when its training ended</summary>
            <Grid rows={[[], ...metrics]} />
          </details>
        )}
      </Section>
    </Page>
  );
}

/** Nested JSON as rows of a path and a value. An estimate stays whole, with its interval. */
function flattened(value: unknown, path: string[] = []): [string, string][] {
  if (value === null) return [];
  if (typeof value !== "object" || Array.isArray(value)) return [[path.join(", "), String(value)]];
  if ("value" in value && "interval" in value) {
    const interval = (value.interval as number[] | null)?.join(" to ");
    return [[path.join(", "), `${String(value.value)}${interval ? ` (${interval})` : ""}`]];
  }
  return Object.entries(value).flatMap(([key, each]) => flattened(each, [...path, spoken(key)]));
}
