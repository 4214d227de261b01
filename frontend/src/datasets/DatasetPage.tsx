import { Button, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearchParams } from "react-router";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { NewCampaign } from "../campaigns/NewCampaign";
import { JobCard } from "../jobs/JobCard";
import { pollWhileActive } from "../jobs/live";
import { Careful, Dialog } from "../shell/Dialog";
import { Pending } from "../shell/Failure";
import { Form } from "../shell/Form";
import { count, moment } from "../shell/format";
import { teamsAs, useMe } from "../shell/me";
import { Empty, Page } from "../shell/Page";
import { LESSER } from "../shell/theme";
import { FileChooser } from "../upload/FileChooser";
import { Transfers } from "../upload/TransferCard";
import { startTransfer } from "../upload/transfers";
import { AddFiles } from "./AddFiles";
import { CleansingReport } from "./CleansingReport";
import { CropForm } from "./CropForm";
import { Gallery } from "./Gallery";
import { KINDS, type Version } from "./queries";
import { SmokeForm } from "./SmokeForm";
import { Terms } from "./Terms";

type Dataset = Schema<"DatasetDetail">;

export function Component() {
  const { id = "" } = useParams();
  const [search, setSearch] = useSearchParams();
  const { data: dataset, error } = useQuery({
    queryKey: ["dataset", id],
    queryFn: () => body(api.GET("/api/datasets/{id}/", byId(id))),
    refetchInterval: ({ state }) => pollWhileActive(state.data?.jobs),
  });
  const approved = useAction(() =>
    body(api.POST("/api/datasets/{id}/approved/", { ...byId(id), body: {} })),
  );
  const clinical = teamsAs(useMe(), "clinician").some((team) => team.id === dataset?.team);
  if (!dataset) return <Pending error={error} />;
  const version =
    dataset.versions.find((each) => each.id === search.get("version")) ?? dataset.versions[0];
  return (
    <Page
      title={dataset.name}
      within={["Datasets", "/datasets"]}
      facts={version && facts(version)}
      actions={
        <>
          {version && (
            <NativeSelect
              aria-label="Version"
              value={version.id}
              data={dataset.versions.map(({ id, number }) => ({
                value: id,
                label: `Version ${number}`,
              }))}
              onChange={(event) => setSearch({ version: event.target.value })}
            />
          )}
          {dataset.kind === "volumes" && clinical && (
            <Button
              variant="default"
              loading={approved.isPending}
              onClick={() => approved.mutate()}
            >
              Add approved segmentations
            </Button>
          )}
          <Dialog label="Add files" variant={version ? "default" : "filled"}>
            {(close) => <AddFiles dataset={dataset} onDone={() => (close(), setSearch({}))} />}
          </Dialog>
          {version && dataset.kind === "images" && (
            <Dialog label="Start a campaign" wide>
              {() => <NewCampaign team={dataset.team} version={version.id} />}
            </Dialog>
          )}
        </>
      }
    >
      <Tools dataset={dataset} version={version} />
      <Transfers place={id} />
      {dataset.jobs.map((job) => (
        <JobCard key={job.id} job={job} />
      ))}
      {version ? (
        <>
          <Text size="sm" c="dimmed">
            {version.origin}. {version.parent_number && `From version ${version.parent_number}. `}
            {[version.author, moment(version.created_at)].filter(Boolean).join(", ")}.
          </Text>
          {version.report && <CleansingReport report={version.report} />}
          <Gallery key={version.id} version={version} sources={dataset.sources} />
        </>
      ) : (
        <Empty>This dataset is empty. Add files: {KINDS[dataset.kind].takes}</Empty>
      )}
    </Page>
  );
}

function facts({ kind, summary: { items, groups, splits } }: Version) {
  const sizes = ["train", "validation", "test"].map(
    (split) => `${(splits[split] ?? 0).toLocaleString("en")} ${split}`,
  );
  return `${count(items, KINDS[kind].noun)} in ${count(groups, "group")} by patient or video: ${sizes.join(", ")}`;
}

function Tools({ dataset, version }: { dataset: Dataset; version?: Version }) {
  const navigate = useNavigate();
  const { id, kind, team } = dataset;
  const pack = useAction((id: string) => body(api.POST("/api/versions/{id}/export/", byId(id))));
  const addTags = (files: File[]) =>
    startTransfer(files, team, id, (uploads) =>
      api.POST("/api/datasets/{id}/tags/", { ...byId(id), body: { uploads } }),
    );
  const latest = version && version === dataset.versions[0] && kind !== "volumes";
  return (
    <Group gap={6}>
      {version && (
        <>
          <Button {...LESSER} onClick={() => pack.mutate(version.id)}>
            Export
          </Button>
          <Button {...LESSER} component="a" href={`/api/versions/${version.id}/table/`}>
            Table as CSV
          </Button>
        </>
      )}
      {latest && (
        <>
          <FileChooser label="Table of tags" onFiles={addTags} {...LESSER}>
            Import tags
          </FileChooser>
          <Dialog label="Crop a source" wide {...LESSER}>
            {(close) => <CropForm dataset={dataset} version={version} onDone={close} />}
          </Dialog>
        </>
      )}
      {version && (kind === "images" || kind === "clips") && (
        <Dialog label="Make smoky pairs" {...LESSER}>
          {() => <SmokeForm version={version} name={`${dataset.name} with smoke`} />}
        </Dialog>
      )}
      <Dialog label="Name and credit" {...LESSER}>
        {(close) => (
          <Form
            verb="Save"
            onDone={close}
            submit={(values: Schema<"PatchedDatasetRequest">) =>
              body(api.PATCH("/api/datasets/{id}/", { ...byId(id), body: values }))
            }
          >
            <TextInput name="name" label="Name" defaultValue={dataset.name} required />
            <Terms dataset={dataset} />
          </Form>
        )}
      </Dialog>
      {dataset.may_delete && version && dataset.versions.length > 1 && (
        <Careful
          label="Delete version"
          question={`Delete version ${version.number}?`}
          run={() => body(api.DELETE("/api/versions/{id}/", byId(version.id)))}
          {...LESSER}
        >
          Pictures that no other version holds go with it, such as those from before a crop.
        </Careful>
      )}
      {dataset.may_delete && (
        <Careful
          label="Delete dataset"
          question={`Delete ${dataset.name}?`}
          run={() => body(api.DELETE("/api/datasets/{id}/", byId(id)))}
          onDone={() => navigate("/datasets")}
          {...LESSER}
        >
          Every version goes for good. Models that learnt from it stay.
        </Careful>
      )}
    </Group>
  );
}
