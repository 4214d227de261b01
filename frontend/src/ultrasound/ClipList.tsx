import { NavLink } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, Navigate } from "react-router";

import { api, body, type Schema } from "../api/client";
import { JobCard } from "../jobs/JobCard";
import { NotFound, Pending } from "../shell/Failure";
import { FileChooser } from "../upload/FileChooser";
import { Transfers } from "../upload/TransferCard";
import { startTransfer } from "../upload/transfers";

type Study = Schema<"Study">;

function useClips({ id: study, jobs }: Study) {
  const imported = jobs.filter((job) => job.kind === "import" && job.state === "succeeded").length;
  const query = useInfiniteQuery({
    queryKey: ["clips", study, imported],
    queryFn: ({ pageParam: page }) =>
      body(api.GET("/api/clips/", { params: { query: { study, page } } })),
    initialPageParam: 1,
    getNextPageParam: (last, all) => (last.next ? all.length + 1 : undefined),
  });
  return { query, clips: query.data?.pages.flatMap((page) => page.results) };
}

/** A study's ultrasound, and the way to add more. */
export function ClipList({ study, shown }: { study: Study; shown?: string }) {
  const { query, clips } = useClips(study);
  const [jobId, setJobId] = useState<string>();
  const add = (files: File[]) =>
    startTransfer(files, study.team, study.id, async (uploads) => {
      const answer = await api.POST("/api/clips/", { body: { uploads, study: study.id } });
      setJobId(answer.data?.job);
      return answer;
    });
  const arrival = study.jobs.find(({ id }) => id === jobId);
  const remarked = arrival?.result.notes ?? arrival?.result.left_out;
  return (
    <>
      <h2 className="section-title">Ultrasound</h2>
      <div>
        {clips?.map(({ id, name, summary }) => (
          <NavLink
            key={id}
            component={Link}
            to={`/clips/${id}`}
            label={name}
            description={summary}
            active={id === shown}
            noWrap
            bdrs="md"
            py={4}
          />
        ))}
        {query.hasNextPage && (
          <NavLink component="button" label="More…" onClick={() => void query.fetchNextPage()} />
        )}
      </div>
      <Transfers place={study.id} />
      {arrival && (arrival.state !== "succeeded" || remarked) && <JobCard job={arrival} />}
      <FileChooser label="Ultrasound to add" multiple size="xs" variant="default" onFiles={add}>
        Add ultrasound
      </FileChooser>
    </>
  );
}

/** For a study that has nothing but ultrasound. */
export function ToFirstClip({ study }: { study: Study }) {
  const { query, clips } = useClips(study);
  if (!clips) return <Pending error={query.error} />;
  return clips[0] ? <Navigate replace to={`/clips/${clips[0].id}`} /> : <NotFound />;
}
