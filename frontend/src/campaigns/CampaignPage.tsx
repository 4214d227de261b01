import { Alert, Anchor, Button, Group, Progress, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useNavigate, useParams } from "react-router";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { auditText } from "../datasets/CleansingReport";
import { JobCard } from "../jobs/JobCard";
import { pollWhileActive } from "../jobs/live";
import { Careful, Dialog } from "../shell/Dialog";
import { Pending } from "../shell/Failure";
import { Form } from "../shell/Form";
import { count, spoken } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Page, Section } from "../shell/Page";
import { Annotators } from "./Annotators";
import { Review } from "./Review";
import { TagEditor } from "./TagEditor";

export type Campaign = Schema<"Campaign">;

const STATES = {
  agreed: ["answered", "accent.6"],
  settled: ["settled", "accent.9"],
  accepted: ["on the model's word", "violet.4"],
  disputed: ["disputed", "orange.5"],
  waiting: ["waiting", "dark.4"],
} as const;

export function useCampaign() {
  const { id = "" } = useParams();
  return useQuery({
    queryKey: ["campaign", id],
    queryFn: () => body(api.GET("/api/campaigns/{id}/", byId(id))),
    refetchInterval: ({ state }) => pollWhileActive(state.data?.jobs),
  });
}

export function Component() {
  const { data: campaign, error } = useCampaign();
  return campaign ? <Overview campaign={campaign} /> : <Pending error={error} />;
}

function Overview({ campaign }: { campaign: Campaign }) {
  const { id, state, published, dataset } = campaign;
  const navigate = useNavigate();
  const { data: progress, error } = useQuery({
    queryKey: ["progress", id],
    queryFn: () => body(api.GET("/api/campaigns/{id}/progress/", byId(id))),
    refetchInterval: 5000,
  });
  const finish = useAction(() => body(api.POST("/api/campaigns/{id}/finish/", byId(id))));
  const reopen = useAction(() =>
    body(api.POST("/api/campaigns/{id}/reopen/", { ...byId(id), body: {} })),
  );
  const small = { size: "compact-sm", variant: "default" };
  return (
    <Page
      title={campaign.name}
      within={["Campaigns", "/campaigns"]}
      facts={`${campaign.version_title} · ${count(campaign.frames, "frame")} · owned by ${campaign.owner}`}
      actions={
        state === "open" ? (
          <>
            <Button component={Link} to="annotate" variant="default">
              Annotate
            </Button>
            <Button loading={finish.isPending} onClick={() => finish.mutate()}>
              Finish and publish
            </Button>
          </>
        ) : (
          state === "closed" && (
            <Button variant="default" onClick={() => reopen.mutate()}>
              Reopen
            </Button>
          )
        )
      }
    >
      <Group gap={6}>
        {state === "open" && (
          <Dialog label="Tags and instructions" wide {...small}>
            {(close) => <TagsForm campaign={campaign} onDone={close} />}
          </Dialog>
        )}
        <Button component="a" href={`/api/campaigns/${id}/table/`} {...small}>
          Answers as CSV
        </Button>
        <Careful
          label="Delete campaign"
          question={`Delete ${campaign.name}?`}
          run={() => body(api.DELETE("/api/campaigns/{id}/", byId(id)))}
          onDone={() => navigate("/campaigns")}
          {...small}
        >
          All its answers go for good. A version that it published stays.
        </Careful>
      </Group>
      {campaign.jobs.map((job) => (
        <JobCard key={job.id} job={job} />
      ))}
      {published && state === "closed" && (
        <Alert color="accent">
          Published.{" "}
          <Anchor component={Link} to={`/datasets/${dataset}?version=${published}`} size="sm">
            Open the cleansed version and its report
          </Anchor>
        </Alert>
      )}
      {!progress ? (
        <Pending error={error} />
      ) : (
        <>
          <Progress.Root size="lg">
            {Object.entries(STATES).map(([name, [label, color]]) => (
              <Progress.Section
                key={name}
                value={(100 * (progress.states[name] ?? 0)) / campaign.frames}
                color={color}
                aria-label={label}
              />
            ))}
          </Progress.Root>
          <Text size="sm" c="dimmed" mt={-8} role="status">
            {Object.entries(STATES)
              .map(
                ([name, [label]]) =>
                  `${(progress.states[name] ?? 0).toLocaleString("en")} ${label}`,
              )
              .join(" · ")}
          </Text>
          <Annotators campaign={campaign} annotators={progress.annotators} />
          <Review campaign={campaign} />
          <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl">
            <Section title="Agreement">
              <Grid
                rows={[
                  ["Tag", "Krippendorff's α"],
                  ...Object.entries(progress.alpha).map(([tag, alpha]) => [
                    spoken(tag),
                    alpha?.toFixed(2) ?? "–",
                  ]),
                ]}
              />
            </Section>
            {campaign.suggestions && <Acceptance campaign={campaign} audit={progress.audit} />}
          </SimpleGrid>
        </>
      )}
    </Page>
  );
}

function TagsForm({ campaign, onDone }: { campaign: Campaign; onDone: () => void }) {
  const [tags, setTags] = useState(campaign.tags ?? []);
  return (
    <Form
      verb="Save"
      onDone={onDone}
      submit={() =>
        body(
          api.PATCH("/api/campaigns/{id}/", {
            ...byId(campaign.id),
            body: { tags, batch_size: campaign.batch_size },
          }),
        )
      }
    >
      <TagEditor tags={tags} onChange={setTags} />
    </Form>
  );
}

function Acceptance({
  campaign: { id, state },
  audit,
}: {
  campaign: Campaign;
  audit: Schema<"Audit"> | null;
}) {
  const takeBack = useAction(() => body(api.DELETE("/api/campaigns/{id}/acceptance/", byId(id))));
  const accept = ({ percent, sample }: Record<string, string>) =>
    body(
      api.POST("/api/campaigns/{id}/acceptance/", {
        ...byId(id),
        body: { certainty: Number(percent) / 100, sample: Number(sample) },
      }),
    );
  return (
    <Section title="The model's word">
      <Text size="sm" c={audit ? undefined : "dimmed"}>
        {audit
          ? auditText(audit)
          : "Waiting frames of which the model is sure can be decided on its word. Annotators check a random sample of them, unprompted, which bounds the error left."}
      </Text>
      {state === "open" &&
        (audit ? (
          <Button variant="default" mr="auto" onClick={() => takeBack.mutate()}>
            Take it back
          </Button>
        ) : (
          <Form verb="Accept and audit" submit={accept}>
            <Group grow>
              <TextInput
                type="number"
                name="percent"
                label="Least certainty, %"
                min={50}
                max={100}
                defaultValue={90}
                required
              />
              <TextInput
                type="number"
                name="sample"
                label="Frames to audit"
                min={10}
                defaultValue={150}
                required
              />
            </Group>
          </Form>
        ))}
    </Section>
  );
}
