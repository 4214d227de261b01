import "@mantine/charts/styles.css";

import { LineChart } from "@mantine/charts";
import { Button, SimpleGrid, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useParams } from "react-router";

import { isMissing, type Schema } from "../api/client";
import { NotFound, Pending } from "../shell/Failure";
import { capitalised, day, patientFacts, percent } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Empty, Page, Section } from "../shell/Page";
import { TextLink } from "../shell/TextLink";
import { usePatientStudies } from "./queries";
import { ReviewBadge } from "./ReviewBadge";
import {
  colourOf,
  currentVersion,
  leadingSeries,
  millilitres,
  studyDay,
  type Version,
} from "./series";

interface Visit {
  study: Schema<"Study">;
  version?: Version;
}

export function Component() {
  const { id = "" } = useParams();
  const { data: studies, error } = usePatientStudies(id);
  const patient = studies?.[0]?.patient;
  if (isMissing(error) || (studies && !patient)) return <NotFound />;
  if (!studies || !patient) return <Pending error={error} />;
  const visits = studies.map((study): Visit => {
    const series = leadingSeries(study);
    return { study, version: series && currentVersion(series) };
  });
  const names = [...new Set(visits.flatMap(({ version }) => version?.report.structures ?? []))];
  const followed = names.filter((name) => name !== "vessel");
  const plotted = followed.filter((name) => visits.some((visit) => pointOf(visit, name)));
  const rowOf = ({ study, version }: Visit, at: number) => [
    <Noted key="study" note={study.description}>
      <TextLink to={`/studies/${study.id}`}>{studyDay(study)}</TextLink>
    </Noted>,
    ...followed.map((name) => (
      <Noted key={name} note={change(visits.slice(0, at + 1), name)}>
        {version?.volume_texts[name] ?? "–"}
      </Noted>
    )),
    version && <ReviewBadge version={version} />,
  ];
  return (
    <Page
      title={patient.display_name}
      within={["Worklist", "/"]}
      facts={patientFacts(patient)}
      actions={
        names.length > 0 && (
          <Button component="a" href={`/api/patients/${id}/table/`} variant="default">
            Download as CSV
          </Button>
        )
      }
    >
      {plotted.length ? (
        <SimpleGrid cols={{ base: 1, sm: Math.min(plotted.length, 2) }}>
          {plotted.map((name) => (
            <Trend key={name} name={name} visits={visits} />
          ))}
        </SimpleGrid>
      ) : (
        <Empty>Volumes are plotted here once a dated study of a whole organ is segmented.</Empty>
      )}
      <Section title="Studies">
        <Grid rows={[["Study", ...followed.map(capitalised), "Review"], ...visits.map(rowOf)]} />
        <Text size="xs" c="dimmed">
          A study without a date, or whose organ runs off the scan, is not plotted.
        </Text>
      </Section>
    </Page>
  );
}

function Noted({ note, children }: { note?: string; children: ReactNode }) {
  return (
    <>
      {children}
      <Text size="xs" c="dimmed">
        {note}
      </Text>
    </>
  );
}

function Trend({ name, visits }: { name: string; visits: Visit[] }) {
  const points = visits.flatMap((visit) => pointOf(visit, name) ?? []);
  const date = (time: unknown) => points.find((point) => point.time === time)?.day ?? "";
  return (
    <Section title={`${name} volume`}>
      <LineChart
        h={260}
        pr="md"
        data={points}
        dataKey="time"
        series={[{ name: "ml", label: capitalised(name), color: points[0]?.colour }]}
        curveType="linear"
        withPointLabels
        valueFormatter={(ml) => millilitres(ml, false)}
        xAxisProps={{
          type: "number",
          domain: ["dataMin", "dataMax"],
          ticks: [...new Set(points.map(({ time }) => time))],
          tickFormatter: date,
          padding: { left: 40, right: 40 },
        }}
        yAxisProps={{ width: 88, padding: { top: 24 } }}
        tooltipProps={{ labelFormatter: date }}
      />
    </Section>
  );
}

/** A lower bound would pass for a loss of volume, so it is left out. */
function pointOf({ study, version }: Visit, name: string) {
  const ml = version?.report.volumes_ml[name];
  if (!version || !study.date || typeof ml !== "number" || version.report.at_least) return;
  const colour = colourOf(version, version.report.structures.indexOf(name) + 1);
  return { time: Date.parse(study.date), day: day(study.date), ml, colour };
}

/** From the last plotted study before the last of `visits`. */
function change(visits: Visit[], name: string): string | undefined {
  const points = visits.map((visit) => pointOf(visit, name));
  const [now, before] = [points.pop(), points.findLast(Boolean)];
  if (!now || !before?.ml) return undefined;
  const sign = now.ml < before.ml ? "−" : "+";
  return `${sign}${percent(Math.abs(now.ml / before.ml - 1))} since ${before.day}`;
}
