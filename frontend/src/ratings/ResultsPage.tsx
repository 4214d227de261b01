import "@mantine/charts/styles.css";

import { RadarChart } from "@mantine/charts";
import { Button, CopyButton, Group, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Careful } from "../shell/Dialog";
import { Pending } from "../shell/Failure";
import { count, moment, percent } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Empty, Page, Section } from "../shell/Page";
import { LESSER, SERIES_COLOURS } from "../shell/theme";
import { STUDY_TITLES } from "./NewStudy";

type Result = Schema<"RatingResult">;

export function Component() {
  const { id = "" } = useParams();
  const navigate = useNavigate();
  const [openedAt] = useState(Date.now);
  const {
    data: study,
    error,
    dataUpdatedAt,
  } = useQuery({
    queryKey: ["rating study", id],
    queryFn: () => body(api.GET("/api/rating-studies/{id}/", byId(id))),
    refetchInterval: 10_000,
  });
  const { data: results } = useQuery({
    queryKey: ["ratings", id],
    queryFn: () => body(api.GET("/api/rating-studies/{id}/results/", byId(id))),
    refetchInterval: 10_000,
  });
  const renew = useAction((days: number) =>
    body(api.POST("/api/rating-studies/{id}/link/", { ...byId(id), body: { days } })),
  );
  if (!study || !results) return <Pending error={error} />;
  const open = new Date(study.link_expires_at ?? 0).getTime() > Math.max(openedAt, dataUpdatedAt);
  return (
    <Page
      title={study.name}
      within={["Campaigns", "/campaigns"]}
      facts={`${STUDY_TITLES[study.kind]} · ${count(study.raters, "rater")}`}
    >
      {open && (
        <Group gap="xs" align="end">
          <TextInput
            flex={1}
            readOnly
            label={`Link for raters, until ${moment(study.link_expires_at ?? "")}`}
            value={study.link}
          />
          <CopyButton value={study.link}>
            {({ copied, copy }) => <Button onClick={copy}>{copied ? "Copied" : "Copy"}</Button>}
          </CopyButton>
        </Group>
      )}
      <Group gap={6}>
        <Button {...LESSER} onClick={() => renew.mutate(14)}>
          New link for 14 days
        </Button>
        {open && (
          <Button {...LESSER} onClick={() => renew.mutate(0)}>
            Close the study
          </Button>
        )}
        <Button {...LESSER} component="a" href={`/api/rating-studies/${id}/table/`}>
          Ratings as CSV
        </Button>
        <Button {...LESSER} component="a" href={`/api/rating-studies/${id}/results-table/`}>
          Results as CSV
        </Button>
        <Careful
          {...LESSER}
          label="Delete study"
          question={`Delete ${study.name}?`}
          run={() => body(api.DELETE("/api/rating-studies/{id}/", byId(id)))}
          onDone={() => navigate("/campaigns")}
        >
          All its ratings go for good.
        </Careful>
      </Group>
      {results.length ? (
        study.questions.map((question) => (
          <Answers
            key={question.key}
            question={question}
            radar={study.kind === "survey"}
            results={results.filter((row) => row.question === question.key)}
          />
        ))
      ) : (
        <Empty>Nobody has rated yet. Send people the link: they need no account.</Empty>
      )}
    </Page>
  );
}

function Answers({
  question,
  results,
  radar,
}: {
  question: Schema<"Question">;
  results: Result[];
  radar: boolean;
}) {
  const options = question.options.length > 5 ? [] : question.options;
  const estimate = ({ value, interval }: Schema<"Estimate">, text: (value: number) => string) => (
    <>
      {text(value)}
      <Text size="xs" c="dimmed" style={{ whiteSpace: "nowrap" }}>
        {interval?.map(text).join(" to ")}
      </Text>
    </>
  );
  return (
    <Section title={question.text}>
      <Grid
        rows={[
          [
            "Set",
            "Raters",
            "Ratings",
            `Mean, 0 to ${question.options.length - 1}, with 95% interval`,
            ...options,
          ],
          ...results.map((row) => [
            ...[row.condition, `${row.group} (${row.raters})`, row.ratings],
            estimate(row.mean, (value) => value.toFixed(2)),
            ...row.shares
              .slice(0, options.length)
              .map((share) => estimate(share, (value) => percent(value, 0))),
          ]),
        ]}
      />
      {radar && (
        <SimpleGrid cols={{ base: 1, md: 3 }}>
          {[...new Set(results.map((row) => row.group))].map((group) => {
            const rows = results.filter((row) => row.group === group);
            return (
              <figure
                key={group}
                aria-label={`Shares of each answer: ${group}`}
                style={{ margin: 0 }}
              >
                <Text component="figcaption" size="sm" ta="center">
                  {group}
                </Text>
                <RadarChart
                  h={300}
                  dataKey="option"
                  withLegend
                  radarProps={{ isAnimationActive: false }}
                  radarChartProps={{ outerRadius: "62%" }}
                  data={options.map((option, at) => ({
                    option,
                    ...Object.fromEntries(
                      rows.map((row, set) => [`set${set}`, row.shares[at]?.value]),
                    ),
                  }))}
                  series={rows.map((row, set) => ({
                    name: `set${set}`,
                    label: row.condition,
                    color: SERIES_COLOURS[set] ?? "gray",
                    opacity: 0.25,
                  }))}
                />
              </figure>
            );
          })}
        </SimpleGrid>
      )}
    </Section>
  );
}
