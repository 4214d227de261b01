import { Alert, Button, Group, Progress, SimpleGrid, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useNavigate } from "react-router";

import { api, body, byId } from "../api/client";
import { useAction } from "../api/queries";
import { JobCard } from "../jobs/JobCard";
import { Careful, Dialog } from "../shell/Dialog";
import { Pending } from "../shell/Failure";
import { Form } from "../shell/Form";
import { count, spoken } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Page, Section } from "../shell/Page";
import { TextLink } from "../shell/TextLink";
import { LESSER } from "../shell/theme";
import { Acceptance } from "./Acceptance";
import { Annotators } from "./Annotators";
import { Review } from "./Review";
import { TagEditor } from "./TagEditor";
import { useCampaign, type Campaign } from "./useCampaign";

const STATES = {
  agreed: ["answered", "accent.6"],
  settled: ["settled", "accent.9"],
  accepted: ["on the model's word", "violet.4"],
  disputed: ["disputed", "orange.5"],
  waiting: ["waiting", "dark.4"],
} as const;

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
          <Dialog label="Tags and instructions" wide {...LESSER}>
            {(close) => <TagsForm campaign={campaign} onDone={close} />}
          </Dialog>
        )}
        <Button component="a" href={`/api/campaigns/${id}/table/`} {...LESSER}>
          Answers as CSV
        </Button>
        <Careful
          label="Delete campaign"
          question={`Delete ${campaign.name}?`}
          run={() => body(api.DELETE("/api/campaigns/{id}/", byId(id)))}
          onDone={() => navigate("/campaigns")}
          {...LESSER}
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
          <TextLink to={`/datasets/${dataset}?version=${published}`}>
            Open the cleansed version and its report
          </TextLink>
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
