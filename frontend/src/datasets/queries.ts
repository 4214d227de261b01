import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, body, type Schema } from "../api/client";
import type { operations } from "../api/schema";

export type Version = Schema<"Version">;
export type Filters = NonNullable<operations["versions_items_list"]["parameters"]["query"]>;

export const KINDS: Record<
  Schema<"DatasetKind">,
  { title: string; noun: string; takes: string }
> = {
  images: {
    title: "Images, or frames from video",
    noun: "frame",
    takes:
      "Images and videos. A frames.csv beside them may give each file's group, split and tags.",
  },
  clips: {
    title: "Video clips",
    noun: "clip",
    takes: "Videos, which are kept whole, without sound.",
  },
  pairs: {
    title: "Image pairs",
    noun: "pair",
    takes:
      "A folder or zip in which images of one name lie in smoky and clear, or result and source.",
  },
  volumes: {
    title: "Labelled scans",
    noun: "scan",
    takes: "A folder or zip in the layout of nnU-Net, the Decathlon or LiTS, or a folder per case.",
  },
};

/** What a choice of versions says while it has none to offer. */
export const lacking = (kinds: readonly string[]) =>
  `Make a dataset of ${kinds.map((kind) => `${KINDS[kind as keyof typeof KINDS].noun}s`).join(" or ")} first`;

export function useDatasets() {
  return useQuery({ queryKey: ["datasets"], queryFn: () => body(api.GET("/api/datasets/")) });
}

/** Newest first within each dataset, as a select's options. */
export function useVersionOptions(kinds: readonly string[], team: number) {
  return (useDatasets().data ?? [])
    .filter((dataset) => dataset.team === team && kinds.includes(dataset.kind))
    .flatMap((dataset) => dataset.versions)
    .map(({ id, title }) => ({ value: id, label: title }));
}

export function useEntries(id: string, query: Filters) {
  return useQuery({
    queryKey: ["entries", id, query],
    queryFn: () => body(api.GET("/api/versions/{id}/items/", { params: { path: { id }, query } })),
    placeholderData: keepPreviousData,
  });
}

export function useDefaultTags() {
  return useQuery({
    queryKey: ["tags"],
    queryFn: () => body(api.GET("/api/campaigns/default-tags/")),
  }).data;
}
