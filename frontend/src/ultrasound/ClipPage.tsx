import { Anchor, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useNavigate, useParams } from "react-router";

import { api, body, byId, isMissing, type Schema } from "../api/client";
import { HologramButton } from "../headsets/HologramButton";
import { JobCard } from "../jobs/JobCard";
import { isActive, pollWhileActive } from "../jobs/live";
import { Careful } from "../shell/Dialog";
import { NotFound, Pending } from "../shell/Failure";
import { PatientHeader } from "../study/PatientHeader";
import { studyQuery } from "../study/queries";
import classes from "../study/study.module.css";
import { ClipList } from "./ClipList";
import { CtPicker } from "./CtPicker";
import { Placing } from "./Placing";
import { Player, type Drawn } from "./Player";
import { useLandmarks } from "./useLandmarks";
import { usePlayback } from "./usePlayback";

export function Component() {
  const { id = "" } = useParams();
  const clip = useQuery({
    queryKey: ["clip", id],
    queryFn: () => body(api.GET("/api/clips/{id}/", byId(id))) as Promise<Schema<"Clip">>,
    refetchInterval: ({ state }) =>
      pollWhileActive(state.data?.placements.flatMap((each) => each.job ?? [])),
  });
  const timeline = useQuery({
    queryKey: ["timeline", id],
    queryFn: () => body(api.GET("/api/clips/{id}/timeline/", byId(id))),
    staleTime: "static",
  });
  const studyId = clip.data?.study ?? "";
  const study = useQuery({ ...studyQuery(studyId), enabled: Boolean(studyId) });
  if (isMissing(clip.error)) return <NotFound />;
  if (!clip.data || !timeline.data || !study.data)
    return <Pending error={clip.error ?? timeline.error ?? study.error} />;
  return <Clip key={id} clip={clip.data} timeline={timeline.data} study={study.data} />;
}

interface Props {
  clip: Schema<"Clip">;
  timeline: Schema<"Timeline">;
  study: Schema<"Study">;
}

function Clip({ clip, timeline, study }: Props) {
  const [seriesId, setSeriesId] = useState(clip.placements[0]?.series);
  const targets = useQuery({
    queryKey: ["targets", clip.id],
    queryFn: () =>
      body(api.GET("/api/clips/{id}/targets/", byId(clip.id))) as Promise<Schema<"Target">[]>,
    refetchInterval: pollWhileActive(study.jobs),
  }).data;
  const target = targets?.find(({ series }) => series.id === seriesId) ?? targets?.[0];
  const placement = clip.placements.find(
    ({ series, fit, job }) => series === target?.series.id && (fit || job?.title),
  );
  const good = placement?.fit?.doubts.length === 0 ? placement.id : "";
  const drawn = useQuery({
    queryKey: ["drawing", good],
    queryFn: async () => ({
      ...(await body(api.GET("/api/placements/{id}/drawing/", byId(good)))),
      placement: good,
    }),
    enabled: Boolean(good),
    staleTime: "static",
  }).data as Drawn | undefined;
  const playback = usePlayback(timeline.times_s);
  const landmarks = useLandmarks();

  function beginLandmarks() {
    landmarks.begin(placement?.landmarks ?? []);
    playback.goTo(placement?.landmarks[0]?.frame ?? playback.frame);
  }

  return (
    <div className={classes.page}>
      <Player
        {...{ clip, timeline, playback, landmarks }}
        drawn={landmarks.pairs ? undefined : drawn}
      >
        {landmarks.pairs && target && (
          <CtPicker
            series={target.series}
            points={landmarks.pairs.map((pair) => pair.point_ras_mm)}
            onPick={(point_ras_mm) => landmarks.add({ point_ras_mm })}
          />
        )}
      </Player>
      <aside className={classes.panel}>
        <About clip={clip} study={study} />
        <section>
          <h2 className="section-title">Features from the CT</h2>
          {targets && (
            <Placing
              {...{ clip, placement, targets, target, landmarks }}
              onTarget={setSeriesId}
              onBegin={beginLandmarks}
            />
          )}
          {placement?.fit && placement.segmentation !== target?.series.standing && (
            <Text size="sm" c="yellow.3">
              The CT's segmentation has changed since. Place it again to see the new one.
            </Text>
          )}
        </section>
        <section>
          <ClipList study={study} shown={clip.id} />
          <Delete clip={clip} study={study} />
        </section>
      </aside>
    </div>
  );
}

function About({ clip, study }: Omit<Props, "timeline">) {
  const exporting = study.jobs.find(({ kind }) => kind === "deidentify");
  const segmenting = study.jobs.find((job) => job.kind === "segment" && isActive(job));
  return (
    <section>
      <PatientHeader study={study} />
      {study.series.length > 0 && (
        <Anchor
          component={Link}
          size="sm"
          to={`/studies/${study.id}${clip.volume ? `?series=${clip.volume}` : ""}`}
        >
          {clip.volume ? "Open this sweep's volume in the viewer" : "Open the study's scans"}
        </Anchor>
      )}
      {clip.volume && <HologramButton series={clip.volume} />}
      {clip.notes.map((note) => (
        <Text key={note} size="sm" c="yellow.3">
          {note}
        </Text>
      ))}
      {[exporting, segmenting].map((job) => job && <JobCard key={job.id} job={job} />)}
    </section>
  );
}

function Delete({ clip, study }: Omit<Props, "timeline">) {
  const navigate = useNavigate();
  async function remove() {
    await body(api.DELETE("/api/clips/{id}/", byId(clip.id)));
    await navigate(
      study.series.some(({ id }) => id !== clip.volume) ? `/studies/${study.id}` : "/",
    );
  }
  return (
    <Careful
      size="xs"
      variant="subtle"
      color="red"
      label="Delete this clip"
      question="Delete this clip?"
      run={remove}
    >
      {clip.name} will be deleted for good, with all that was made from it.
    </Careful>
  );
}
