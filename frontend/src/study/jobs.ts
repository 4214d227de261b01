import { api, body, byId } from "../api/client";
import { isActive, type Job } from "../jobs/live";

const POLL_MS = 150;
const SHOWN_ELSEWHERE = ["import", "sample", "correct", "place"];

/** Waits for a job that someone is watching the screen for. Throws if it does not succeed. */
export async function succeeded(starting: Promise<{ job: string }>): Promise<Job> {
  const { job: id } = await starting;
  for (let polls = 1; ; polls++) {
    await new Promise((later) => setTimeout(later, POLL_MS * Math.ceil(polls / 20)));
    const job = (await body(api.GET("/api/jobs/{id}/", byId(id)))) as Job;
    if (job.state === "succeeded") return job;
    if (!isActive(job)) throw new Error(job.error || "It was cancelled.");
  }
}

/** Newest first. A failure is old news once a later job of its kind has started. */
export function worthShowing(jobs: readonly Job[]): Job[] {
  return jobs.filter((job) => {
    // A report is always written afresh, so an old one is not offered.
    if (SHOWN_ELSEWHERE.includes(job.kind) || job.kind === "report") return false;
    if (job.kind === "publish" || job.kind === "deliver") return job.state === "failed";
    const newest = jobs.find((other) => other.kind === job.kind) === job;
    return isActive(job) || (newest && (job.state !== "succeeded" || job.file_url));
  });
}
