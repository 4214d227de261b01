/** Uploads in flight. They live outside React, so they go on while the user opens a study. */
import { useSyncExternalStore } from "react";
import { Upload } from "tus-js-client";

import { body } from "../api/client";
import { refresh } from "../api/queries";
import { count } from "../shell/format";
import { explain, forgetAddresses, tusOptions } from "./tus";

const PARALLEL = 4;

export interface Transfer {
  key: object;
  /** The page that shows it. */
  place: string;
  title: string;
  bytes: number;
  sent: number;
  error?: string;
  resume: () => void;
  discard: () => void;
}

let transfers: Transfer[] = [];
const listeners = new Set<() => void>();

function publish(next: Transfer[]) {
  transfers = next;
  listeners.forEach((listener) => listener());
}

export function useTransfers(): Transfer[] {
  return useSyncExternalStore(
    (listener) => (listeners.add(listener), () => void listeners.delete(listener)),
    () => transfers,
  );
}

addEventListener("beforeunload", (event) => {
  if (transfers.some((transfer) => !transfer.error)) event.preventDefault();
});

/** `finish` hands the uploads' ids to whatever takes them. */
export function startTransfer(
  files: File[],
  team: number,
  place: string,
  finish: (uploads: string[]) => Parameters<typeof body>[0],
): void {
  const key = {};
  const uploads = files.map((file) => new Upload(file, tusOptions(file, team)));
  const sent = new Map<Upload, number>();
  const finished = new Set<Upload>();
  const change = (changes: Partial<Transfer>) =>
    publish(transfers.map((each) => (each.key === key ? { ...each, ...changes } : each)));
  const remove = () => publish(transfers.filter((each) => each.key !== key));
  const wanted = () => transfers.some((each) => each.key === key && !each.error);
  let total = 0;

  async function send(upload: Upload) {
    const [earlier] = await upload.findPreviousUploads();
    if (earlier) upload.resumeFromPreviousUpload(earlier);
    await new Promise((onSuccess, onError) => {
      const onProgress = (bytes: number) => {
        total += bytes - (sent.get(upload) ?? 0);
        sent.set(upload, bytes);
        change({ sent: total });
      };
      Object.assign(upload.options, { onSuccess, onError, onProgress });
      upload.start();
    });
    finished.add(upload);
  }

  async function run() {
    change({ error: undefined });
    const waiting = uploads.filter((upload) => !finished.has(upload)).values();
    const lane = async () => {
      for (const upload of waiting) if (wanted()) await send(upload);
    };
    try {
      await Promise.all(Array.from({ length: PARALLEL }, lane));
      if (!wanted()) return;
      const ids = uploads.map((upload) => upload.url?.split("/").at(-2) ?? "");
      await body(finish(ids));
      await refresh();
      remove();
      forgetAddresses(uploads);
    } catch (error) {
      change({ error: explain(error as Error) });
      uploads.forEach((upload) => void upload.abort());
    }
  }

  function discard() {
    remove();
    uploads.forEach((upload) => upload.abort(true).catch(() => undefined));
  }

  const title = files.length === 1 && files[0] ? files[0].name : count(files.length, "file");
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  publish([...transfers, { key, place, title, bytes, sent: 0, resume: () => void run(), discard }]);
  void run();
}
