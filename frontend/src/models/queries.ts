import { useQuery } from "@tanstack/react-query";

import { api, body, type Schema } from "../api/client";

export type Model = Schema<"StoredModel">;
export type Task = Schema<"Task">;

export function useModels() {
  return useQuery({ queryKey: ["models"], queryFn: () => body(api.GET("/api/models/")) });
}

export function useTasks(team?: number) {
  return useQuery({
    queryKey: ["tasks", team],
    queryFn: () => body(api.GET("/api/tasks/", { params: { query: { team: `${team}` } } })),
    enabled: Boolean(team),
  });
}

/** Names need not be unique. The start of the file's SHA-256 is. */
export const titleOf = ({ name, sha256 }: Pick<Model, "name" | "sha256">) =>
  `${name} (${sha256.slice(0, 8)})`;

export function stateOf({ paused, job }: Schema<"Run">): string {
  if (paused && job.state !== "succeeded" && job.state !== "failed")
    return job.state === "running" ? "pausing" : "paused";
  return job.state === "succeeded" ? "finished" : job.state;
}
