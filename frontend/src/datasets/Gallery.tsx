import { Group, Modal, NativeSelect, NumberInput, Text, UnstyledButton } from "@mantine/core";
import { useState } from "react";

import type { Schema } from "../api/client";
import { Pending } from "../shell/Failure";
import { count, spoken } from "../shell/format";
import { Empty } from "../shell/Page";
import { Pager } from "../shell/Pager";
import { useDefaultTags, useEntries, type Filters, type Version } from "./queries";
import { Tags } from "./Tags";
import classes from "./tiles.module.css";

type Entry = Schema<"Entry">;
const PAGE_SIZE = 60;

export function Gallery({
  version,
  sources,
}: {
  version: Version;
  sources: readonly Schema<"Source">[];
}) {
  const [filters, setFilters] = useState<Filters>({});
  const [opened, open] = useState<Entry>();
  const { data, error } = useEntries(version.id, filters);
  const known = useDefaultTags() ?? [];
  const { summary } = version;
  const filter = (changes: Filters) => setFilters({ ...filters, page: 1, ...changes });

  function select(key: keyof Filters, label: string, options: string[][]) {
    return (
      options.length > 1 && (
        <NativeSelect
          size="xs"
          maw={220}
          aria-label={label}
          value={filters[key] ?? ""}
          data={options.map(([value = "", text = ""]) => ({ value, label: text }))}
          onChange={({ target: { value } }) =>
            // Tagged frames are the ones that cleansing removes.
            filter({
              [key]: value || undefined,
              ...(key === "tag" && summary.removed ? { show: value ? "removed" : undefined } : {}),
            })
          }
        />
      )
    );
  }

  const bound = (key: "least_sharpness" | "most_sharpness", label: string) => (
    <NumberInput
      size="xs"
      w={130}
      min={0}
      hideControls
      aria-label={label}
      placeholder={label}
      onChange={(value) => filter({ [key]: value === "" ? undefined : Number(value) })}
    />
  );
  const frames = version.kind === "images";
  const own = sources.filter(({ id }) => id in summary.sources);
  return (
    <>
      <Group gap={6}>
        {select("show", "Show", [
          ["", "Kept"],
          ...(summary.removed ? [["removed", "Removed"]] : []),
          ...(frames ? [["duplicates", "Near duplicates"]] : []),
        ])}
        {select("tag", "Tag", [
          ["", "Any tag"],
          ...Object.entries(summary.tags).map(([tag, n]) => [tag, `${spoken(tag)} (${n})`]),
        ])}
        {frames &&
          select("suggested", "Model's suggestion", [
            ["", "Any suggestion"],
            ...known.map(({ name }) => [name, `Model: ${spoken(name)}`]),
          ])}
        {select("source", "Source", [["", "Any source"], ...own.map(({ id, name }) => [id, name])])}
        {select("split", "Split", [
          ["", "Any split"],
          ...Object.keys(summary.splits).map((split) => [split, spoken(split)]),
        ])}
        {version.kind !== "volumes" && (
          <>
            {bound("least_sharpness", "Least sharpness")}
            {bound("most_sharpness", "Most sharpness")}
            {select("order", "Order", [
              ["", "As added"],
              ["sharpest", "Sharpest first"],
              ["blurriest", "Blurriest first"],
            ])}
          </>
        )}
        <Text size="xs" c="dimmed" ml="auto">
          {data && count(data.count, "item")}
        </Text>
      </Group>
      {!data ? (
        <Pending error={error} />
      ) : data.count ? (
        <div className={classes.tiles}>
          {data.results.map((entry) => (
            <UnstyledButton
              key={entry.item.id}
              className={classes.tile}
              onClick={() => open(entry)}
            >
              <img src={entry.item.urls.thumbnail} alt={entry.item.name} loading="lazy" />
              <EntryTags entry={entry} />
            </UnstyledButton>
          ))}
        </div>
      ) : (
        <Empty>Nothing matches these filters.</Empty>
      )}
      <Pager
        count={data?.count ?? 0}
        perPage={PAGE_SIZE}
        page={filters.page ?? 1}
        onChange={(page) => filter({ page })}
      />
      {opened && (
        <Details
          entry={opened}
          source={own.find(({ id }) => id === opened.item.source)}
          onClose={() => open(undefined)}
        />
      )}
    </>
  );
}

function EntryTags({ entry: { tags, tagged_by: by, item } }: { entry: Entry }) {
  if (by === "model") return <Tags model={tags} />;
  return by ? <Tags person={tags} /> : <Tags model={item.model_suggests} />;
}

const TAGGED_BY: Record<string, string> = {
  person: "Tagged by people",
  table: "Tags imported from a table",
  model: "Accepted on the model's word",
};

function Details({
  entry,
  source,
  onClose,
}: {
  entry: Entry;
  source?: Schema<"Source">;
  onClose: () => void;
}) {
  const { urls, ...item } = entry.item;
  const pictures = urls.picture ? [urls.picture, urls.reference, urls.mask] : [urls.thumbnail];
  const listed = (tags: readonly string[]) => tags.map(spoken).join(", ") || "none";
  return (
    <Modal opened onClose={onClose} title={item.name} size="xl">
      <Group grow gap={4} mb="sm" className={classes.large}>
        {urls.clip ? (
          <video src={urls.clip} controls autoPlay muted loop />
        ) : (
          pictures.map((url) => url && <img key={url} src={url} alt="" />)
        )}
      </Group>
      <Text size="sm">
        {entry.tagged_by && `${TAGGED_BY[entry.tagged_by]}: ${listed(entry.tags)}. `}
        {item.model_suggests.length > 0 && `The model suggests: ${listed(item.model_suggests)}.`}
      </Text>
      <Text size="sm" c="dimmed">
        {item.width}×{item.height}, sharpness {item.sharpness.toFixed(0)}, {entry.split} split
        {item.duplicate && ", a near duplicate"}. From {source?.name}
        {item.time_s !== null && ` at ${item.time_s.toFixed(2)} s`}: {source?.origin}.
        {source?.synthetic && " Synthetic."}
      </Text>
    </Modal>
  );
}
