import { useQuery } from "@tanstack/react-query";

import { api, body, byId, type Schema } from "../../api/client";
import { isActive, type Job } from "../../jobs/live";

export const readingKey = (series: string) => ["reading", series];

/** A series' measurements and plans, and the user's drafts. */
export function useReading(series: string) {
  return useQuery({
    queryKey: readingKey(series),
    queryFn: () =>
      body(api.GET("/api/series/{id}/reading/", byId(series))) as Promise<Schema<"Reading">>,
  });
}

/** Headsets add and remove them too, so they are looked at again while a session is live. */
export function useMarks(series: string, following = false) {
  const sessions = useQuery({
    queryKey: ["live jobs"],
    queryFn: () => body(api.GET("/api/jobs/", { params: { query: { kind: ["live"] } } })),
    enabled: following,
  });
  const live = following && sessions.data?.results.some((job) => isActive(job as Job));
  const marks = useQuery({
    queryKey: ["marks", series],
    queryFn: () => body(api.GET("/api/series/{id}/marks/", byId(series))),
    refetchInterval: live ? 1500 : false,
  });
  return marks.data ?? [];
}
