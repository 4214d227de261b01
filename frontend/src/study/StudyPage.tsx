import { Button, Group } from "@mantine/core";
import { IconCube } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useParams, useSearchParams } from "react-router";

import { api, ApiError, body, byId, type Schema } from "../api/client";
import { useStartSession } from "../headsets/SessionList";
import { JobCard } from "../jobs/JobCard";
import { pollWhileActive } from "../jobs/live";
import { NotFound, Pending } from "../shell/Failure";
import { useMe } from "../shell/me";
import { ClipList, ToFirstClip } from "../ultrasound/ClipList";
import { Saving } from "./correction/Saving";
import { worthShowing } from "./jobs";
import { Measurements } from "./Measurements";
import { PatientHeader } from "./PatientHeader";
import { Room } from "./Room";
import { currentVersion, leadingSeries, type Series } from "./series";
import { SeriesList } from "./SeriesList";
import { useStore } from "./Store";
import classes from "./study.module.css";
import { Toolbar } from "./toolbar/Toolbar";
import { Versions } from "./Versions";
import { Viewer } from "./viewer/Viewer";
import { Worktabs } from "./Worktabs";

export function StudyPage() {
  const { id = "" } = useParams();
  const [wanted] = useSearchParams();
  const { data: study, error } = useQuery({
    queryKey: ["study", id],
    queryFn: () => body(api.GET("/api/studies/{id}/", byId(id))) as Promise<Schema<"Study">>,
    refetchInterval: ({ state }) => pollWhileActive(state.data?.jobs),
  });
  if (error instanceof ApiError && error.status === 404) return <NotFound />;
  if (!study) return <Pending error={error} />;
  const series = study.series.find(({ id }) => id === wanted.get("series")) ?? leadingSeries(study);
  if (!series) return <ToFirstClip study={study} />;
  return <ReadingRoom key={`${series.id} ${series.revision}`} study={study} series={series} />;
}

function ReadingRoom({ study, series }: { study: Schema<"Study">; series: Series }) {
  const [wanted, setWanted] = useSearchParams();
  const version =
    series.segmentations.find(({ id }) => id === wanted.get("version")) ?? currentVersion(series);
  const drawn = version?.outdated ? undefined : version;
  const { username } = useMe();
  const [room] = useState(() => new Room(series, drawn, username));
  const { editor } = useStore(room);
  const touched = Boolean(useStore(editor)?.done.length);
  const flight = useStartSession(series.id, "flight");
  const hologram = useStartSession(series.id);
  const show = (version: string) => setWanted({ series: series.id, version }, { replace: true });

  useEffect(() => {
    room.open();
    return () => room.close();
  }, [room]);
  useEffect(() => room.show(drawn), [room, drawn]);
  // Once it is being edited, a version stays, whatever else comes to stand meanwhile.
  const pinned = wanted.has("version");
  useEffect(() => {
    if (touched && editor && !pinned)
      setWanted({ series: series.id, version: editor.version.id }, { replace: true });
  }, [touched, editor, pinned, series.id, setWanted]);

  return (
    <div className={classes.page}>
      <Viewer
        room={room}
        caption={`${study.patient.display_name}${study.synthetic ? " (synthetic)" : ""}`}
        toolbar={<Toolbar room={room} study={study} />}
      />
      <aside className={classes.panel}>
        <section>
          <PatientHeader study={study} />
          <Group gap="xs" grow preventGrowOverflow={false}>
            <Button
              variant="light"
              size="xs"
              leftSection={<IconCube size={16} />}
              loading={hologram.isPending}
              onClick={() => hologram.mutate()}
            >
              3D and headsets
            </Button>
            {series.display.hounsfield && (
              <Button
                variant="default"
                size="xs"
                loading={flight.isPending}
                onClick={() => flight.mutate()}
              >
                Fly through the colon
              </Button>
            )}
          </Group>
        </section>
        <section>
          {worthShowing(study.jobs).map((job) => (
            <JobCard key={job.id} job={job} />
          ))}
        </section>
        {version && <Measurements room={room} version={version} />}
        <Worktabs room={room} series={series} version={version} />
        <section>
          <Versions series={series} shown={version} edited={touched} onShow={show} />
        </section>
        <section>
          <SeriesList
            study={study}
            shown={series}
            onShow={(id) => setWanted({ series: id }, { replace: true })}
          />
        </section>
        <section>
          <ClipList study={study} />
        </section>
        {editor && <Saving key={editor.version.id} editor={editor} series={series} onShow={show} />}
      </aside>
    </div>
  );
}
