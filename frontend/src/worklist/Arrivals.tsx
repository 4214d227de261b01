import { useQuery } from "@tanstack/react-query";

import { api, body } from "../api/client";
import { JobCard } from "../jobs/JobCard";
import { pollWhileActive } from "../jobs/live";
import { Transfers } from "../upload/TransferCard";

/** Scans on their way to becoming studies, and work on patients of which there is more to say. */
export function Arrivals() {
  const jobs = useQuery({
    queryKey: ["arrivals"],
    queryFn: () =>
      body(
        api.GET("/api/jobs/", {
          params: { query: { kind: ["import", "sample", "withdraw"], noteworthy: true } },
        }),
      ),
    refetchInterval: ({ state }) => pollWhileActive(state.data?.results),
  });
  return (
    <>
      <Transfers place="worklist" />
      {jobs.data?.results.map((job) => (
        <JobCard key={job.id} job={job} />
      ))}
    </>
  );
}
