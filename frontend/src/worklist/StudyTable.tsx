import { Anchor, Badge, Group, Paper, Table, Text } from "@mantine/core";
import { Link, useNavigate } from "react-router";

import type { Schema } from "../api/client";
import { JobProgress } from "../jobs/JobCard";
import { isActive } from "../jobs/live";
import { capitalised, count, day, moment, patientFacts } from "../shell/format";
import classes from "../shell/grid.module.css";
import { ReviewBadge } from "../study/ReviewBadge";
import { seriesSummary } from "../study/series";

export function StudyTable({ studies }: { studies: Schema<"ListedStudy">[] }) {
  const navigate = useNavigate();
  return (
    <Paper withBorder>
      <div className={classes.grid} data-cards>
        <Table highlightOnHover verticalSpacing="sm" horizontalSpacing="md">
          <Table.Thead>
            <Table.Tr>
              {["Patient", "Study", "Result", "Review", "Received"].map((title) => (
                <Table.Th key={title} className="section-title">
                  {title}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {studies.map((study) => {
              const { series, result } = study;
              const to = `/studies/${study.id}`;
              return (
                <Table.Tr
                  key={study.id}
                  style={{ cursor: "pointer" }}
                  onClick={(event) => event.target instanceof HTMLAnchorElement || navigate(to)}
                >
                  <Table.Td>
                    <Group gap="xs">
                      <Anchor component={Link} to={to} c="white" fw={500} size="sm">
                        {study.patient.display_name}
                      </Anchor>
                      {study.synthetic && (
                        <Badge variant="light" color="grape" size="sm">
                          Synthetic
                        </Badge>
                      )}
                    </Group>
                    <Small>{patientFacts(study.patient)}</Small>
                  </Table.Td>
                  <Table.Td>
                    {[study.date && day(study.date), study.description || series?.description]
                      .filter(Boolean)
                      .join(" · ")}
                    <Small>
                      {[
                        series && seriesSummary({ ...series, display: series }),
                        study.series_count > 1 && `${study.series_count - 1} more series`,
                        study.clip_count && count(study.clip_count, "ultrasound clip"),
                      ]
                        .filter(Boolean)
                        .join(" · ")}
                    </Small>
                  </Table.Td>
                  <Table.Td maw={380}>
                    <Result {...study} />
                  </Table.Td>
                  <Table.Td>
                    {result && <ReviewBadge version={{ approval: result.approved }} />}
                  </Table.Td>
                  <Table.Td>
                    <Small>{moment(study.created_at)}</Small>
                  </Table.Td>
                </Table.Tr>
              );
            })}
          </Table.Tbody>
        </Table>
      </div>
    </Paper>
  );
}

function Result({ result, segmenting: job, series, clip_count }: Schema<"ListedStudy">) {
  if (job && isActive(job)) return <JobProgress job={job} />;
  if (!result) {
    return (
      <Text size="sm" c={job?.error ? "yellow.3" : "dimmed"} lineClamp={2}>
        {job?.error || (series && !clip_count ? "Not segmented" : "–")}
      </Text>
    );
  }
  return (
    <>
      <Text size="sm" fw={500} c="white">
        {capitalised(result.organ)} {result.volume_text}
      </Text>
      {result.lesions > 0 && (
        <Small>{count(result.lesions, result.by_model ? "lesion candidate" : "lesion")}</Small>
      )}
    </>
  );
}

function Small({ children }: { children: React.ReactNode }) {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}
