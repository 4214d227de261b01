import { Button } from "@mantine/core";
import { IconCube } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { lazy, Suspense, useState } from "react";
import { useParams } from "react-router";

import { api, ApiError, body, byId, type Schema } from "../api/client";
import { useStartSession } from "../headsets/SessionList";
import { JobCard } from "../jobs/JobCard";
import { isActive, pollWhileActive, type Job } from "../jobs/live";
import { NotFound, Pending } from "../shell/Failure";
import { Measurements } from "./Measurements";
import { PatientHeader } from "./PatientHeader";
import { currentVersion, leadingSeries } from "./series";
import { SeriesList } from "./SeriesList";
import classes from "./study.module.css";
import { Versions } from "./Versions";

// Cornerstone is most of the application's weight.
const Viewer = lazy(() => import("./viewer/Viewer"));

export function StudyPage() {
  const { id = "" } = useParams();
  const study = useQuery({
    queryKey: ["study", id],
    queryFn: () => body(api.GET("/api/studies/{id}/", byId(id))) as Promise<Schema<"Study">>,
    refetchInterval: ({ state }) => pollWhileActive(state.data?.jobs),
  });
  if (study.error instanceof ApiError && study.error.status === 404) return <NotFound />;
  return study.data ? <Study key={id} study={study.data} /> : <Pending error={study.error} />;
}

function Study({ study }: { study: Schema<"Study"> }) {
  const [seriesId, setSeriesId] = useState<string>();
  const [versionId, setVersionId] = useState<string>();
  const [hidden, setHidden] = useState<number[]>([]);
  const [focus, setFocus] = useState<{ ras: [number, number, number] }>();
  const series = study.series.find((each) => each.id === seriesId) ?? leadingSeries(study);
  const flight = useStartSession(series?.id, "flight");
  const hologram = useStartSession(series?.id);
  if (!series) return <NotFound />;
  const version =
    series.segmentations.find((each) => each.id === versionId) ?? currentVersion(series);

  return (
    <div className={classes.page}>
      <Suspense fallback={<Pending />}>
        <Viewer
          key={`${series.id} ${series.revision}`}
          series={series}
          caption={`${study.patient.display_name}${study.synthetic ? " (synthetic)" : ""}`}
          version={version?.outdated ? undefined : version}
          hidden={hidden}
          focus={focus}
        />
      </Suspense>
      <aside className={classes.panel}>
        <section>
          <PatientHeader study={study} />
          <Button
            variant="light"
            size="xs"
            leftSection={<IconCube size={16} />}
            loading={hologram.isPending}
            onClick={() => hologram.mutate()}
          >
            3D and headsets
          </Button>
          {series?.display.hounsfield && (
            <Button
              variant="default"
              size="xs"
              loading={flight.isPending}
              onClick={() => flight.mutate()}
            >
              Fly through the colon
            </Button>
          )}
        </section>
        <section>
          {worthShowing(study.jobs).map((job) => (
            <JobCard key={job.id} job={job} />
          ))}
        </section>
        {version && (
          <Measurements
            version={version}
            hidden={hidden}
            onHide={setHidden}
            onFocus={(ras) => setFocus({ ras })}
          />
        )}
        <section>
          <Versions series={series} shown={version} onShow={setVersionId} />
        </section>
        <section>
          <SeriesList study={study} shown={series} onShow={setSeriesId} />
        </section>
      </aside>
    </div>
  );
}

/** Newest first. A failure is old news once a later job of its kind has started. */
function worthShowing(jobs: readonly Job[]): Job[] {
  return jobs.filter((job) => {
    if (job.kind === "import" || job.kind === "sample") return false;
    if (job.kind === "publish" || job.kind === "deliver") return job.state === "failed";
    const newest = jobs.find((other) => other.kind === job.kind) === job;
    return isActive(job) || (newest && (job.state !== "succeeded" || job.file_url));
  });
}
