import { useEffect, useSyncExternalStore } from "react";

import { socketUrl, type Schema } from "../api/client";
import { queries, refresh } from "../api/queries";

export type Job = Schema<"Job">;

export type Progressing = Pick<Job, "id" | "progress" | "stage"> & {
  state: string;
  title?: string;
};

export const isActive = (job: Progressing) => job.state === "queued" || job.state === "running";

/** Without Redis, another process cannot reach the socket, so pages also poll while they wait. */
export const pollWhileActive = (jobs: readonly Progressing[] = []) => jobs.some(isActive) && 3000;

const NO_ACCESS = 4401;
const latest = new Map<string, Job>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** `job` with its newest progress. */
export function useLiveJob<Known extends Progressing>(job: Known): Known | Job {
  const pushed = useSyncExternalStore(subscribe, () => latest.get(job.id));
  return pushed && isActive(job) && isActive(pushed) ? pushed : job;
}

function receive(job: Job) {
  if (latest.get(job.id)?.state !== job.state) void refresh();
  if (isActive(job)) latest.set(job.id, job);
  else latest.delete(job.id);
  listeners.forEach((listener) => listener());
}

/** Keeps every list on the page up to date, and reconnects by itself. */
export function useLiveUpdates() {
  useEffect(() => {
    let socket: WebSocket;
    let timer: number | undefined;
    const connect = () => {
      socket = new WebSocket(socketUrl("/ws/events/"));
      socket.onmessage = ({ data }) => {
        const { job } = JSON.parse(data) as { job?: Job };
        if (job) receive(job);
        else void refresh();
      };
      socket.onclose = ({ code }) => {
        if (code === NO_ACCESS) void queries.invalidateQueries();
        latest.clear();
        timer = window.setTimeout(connect, 2000);
      };
    };
    connect();
    return () => {
      clearTimeout(timer);
      socket.onclose = null;
      socket.close();
    };
  }, []);
}
