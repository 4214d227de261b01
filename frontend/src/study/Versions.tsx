import { Anchor, Button, Group, Menu, NativeSelect, Text } from "@mantine/core";
import { IconChevronDown } from "@tabler/icons-react";
import { useState } from "react";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { titleOf } from "../models/queries";
import { Confirm } from "../shell/Confirm";
import { count, moment } from "../shell/format";
import { FileChooser } from "../upload/FileChooser";
import { succeeded } from "./jobs";
import { useReading } from "./notes/queries";
import type { Series, Version } from "./series";

const FORMATS: Record<Schema<"FormatEnum">, string> = {
  nifti: "NIfTI: scan and labels",
  "dicom-seg": "DICOM SEG and report",
  stl: "STL meshes",
  glb: "glTF scene",
  raw: "Raw voxels for Unity",
};

function maker({ report, author }: Version): string {
  if (report.corrected_by.length) return `corrected by ${author}`;
  return report.model
    ? `model ${titleOf(report.model)}`
    : `imported${author ? ` by ${author}` : ""}`;
}

interface Props {
  series: Series;
  shown?: Version;
  /** Whether it has unsaved edits. */
  edited: boolean;
  onShow: (id: string) => void;
}

export function Versions({ series, shown, edited, onShow }: Props) {
  const drafts = useReading(series.id).data?.drafts ?? [];
  const others = series.segmentations.filter((each) => each.id !== shown?.id && !each.outdated);
  const newer = others.find((each) => each.version > (shown?.version ?? 0));
  const drafted = others.find((each) => drafts.includes(each.id));
  const pointer = (to: Version, text: string) => (
    <Anchor component="button" size="xs" c="yellow.3" ta="left" onClick={() => onShow(to.id)}>
      {text}
    </Anchor>
  );
  const segment = useAction(() => body(api.POST("/api/series/{id}/segment/", byId(series.id))));
  const addLabels = useAction((file: File) => {
    const form = new FormData();
    form.set("file", file);
    return body(api.POST("/api/series/{id}/labels/", { ...byId(series.id), body: form as never }));
  });
  const segmented = series.segmentations.some((each) => each.report.model && !each.outdated);
  return (
    <>
      <h2 className="section-title">Segmentation</h2>
      {series.segmentations.length > 1 && (
        <NativeSelect
          aria-label="Version"
          size="xs"
          value={shown?.id}
          onChange={(event) => onShow(event.target.value)}
          data={series.segmentations.map((each) => ({
            value: each.id,
            label: `Version ${each.version}: ${maker(each)}${each.approval ? ", approved" : ""}${each.outdated ? ", outdated" : ""}`,
          }))}
        />
      )}
      <Text size="xs" c="dimmed">
        {shown
          ? `Version ${shown.version}, ${maker(shown)}, ${moment(shown.created_at)}. Voxels of ${shown.report.voxel_size_mm.map((mm) => +mm.toFixed(2)).join(" × ")} mm.`
          : "This series has no segmentation yet."}
        {shown?.approval && ` Approved by ${shown.approval.by}, ${moment(shown.approval.at)}.`}
      </Text>
      {newer && pointer(newer, `Version ${newer.version} is newer: ${maker(newer)}.`)}
      {drafted && pointer(drafted, `You have unsaved edits to version ${drafted.version}.`)}
      {edited && (
        <Text size="xs" c="dimmed">
          Save or discard your edits before you approve or export.
        </Text>
      )}
      <Group gap="xs">
        {shown && !shown.outdated && !edited && <VersionActions version={shown} newer={newer} />}
        <Button
          size="xs"
          variant={segmented ? "default" : "light"}
          loading={segment.isPending}
          onClick={() => segment.mutate()}
        >
          {segmented ? "Segment again" : "Segment this series"}
        </Button>
        <FileChooser
          label="Labels to import"
          size="xs"
          variant="default"
          loading={addLabels.isPending}
          onFiles={([file]) => addLabels.mutate(file)}
        >
          Import labels
        </FileChooser>
      </Group>
    </>
  );
}

function VersionActions({ version, newer }: { version: Version; newer?: Version }) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const approve = useAction(
    () => body(api.POST("/api/segmentations/{id}/approve/", byId(version.id))),
    close,
  );
  const exportAs = useAction((format: Schema<"FormatEnum">) =>
    body(api.POST("/api/segmentations/{id}/export/", { ...byId(version.id), body: { format } })),
  );
  const report = useAction(async () => {
    const job = await succeeded(
      body(api.POST("/api/segmentations/{id}/report/", byId(version.id))),
    );
    Object.assign(document.createElement("a"), { href: job.file_url, download: "" }).click();
  });
  const candidates = version.report.model ? version.report.lesions : [];
  const unjudged = candidates.filter((lesion) => !lesion.accepted).length;
  return (
    <>
      {!version.approval && (
        <Button size="xs" onClick={() => setAsking(true)}>
          Approve
        </Button>
      )}
      <Button
        size="xs"
        variant="default"
        loading={report.isPending}
        onClick={() => report.mutate()}
      >
        PDF report
      </Button>
      <Menu>
        <Menu.Target>
          <Button size="xs" variant="default" rightSection={<IconChevronDown size={14} />}>
            Export
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item component="a" href={`/api/segmentations/${version.id}/table/`} download>
            Report as CSV
          </Menu.Item>
          {Object.entries(FORMATS).map(([format, label]) => (
            <Menu.Item key={format} onClick={() => exportAs.mutate(format as Schema<"FormatEnum">)}>
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {asking && (
        <Confirm
          title={`Approve version ${version.version}?`}
          verb="Approve"
          action={approve}
          onClose={close}
        >
          You confirm that you have checked the outlines. The result is marked with your name and
          sent to your team's destinations. This cannot be undone.
          {unjudged > 0 &&
            ` It holds ${count(unjudged, "lesion candidate")} that nobody has accepted.`}
          {newer && ` Version ${newer.version} is newer, and its changes are not in this one.`}
        </Confirm>
      )}
    </>
  );
}
