import {
  Button,
  Card,
  Checkbox,
  Chip,
  Group,
  SegmentedControl,
  SimpleGrid,
  Stack,
  Text,
} from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Tags } from "../datasets/Tags";
import { Pending } from "../shell/Failure";
import { spoken } from "../shell/format";
import { Section } from "../shell/Page";
import { Pager } from "../shell/Pager";

const LISTS = {
  disputed: "Disputed",
  agreed: "Answered",
  waiting: "Waiting",
  accepted: "Accepted",
  settled: "Settled",
  gold: "Gold",
};
const PAGE_SIZE = 12;
type List = keyof typeof LISTS;

/** Frames with everyone's answers, for the owner to settle or to make gold. */
export function Review({ campaign }: { campaign: Schema<"Campaign"> }) {
  const [{ state, page }, show] = useState({ state: "disputed" as List, page: 1 });
  const { data, error } = useQuery({
    queryKey: ["review", campaign.id, state, page],
    queryFn: () =>
      body(
        api.GET("/api/campaigns/{id}/frames/", {
          params: { path: { id: campaign.id }, query: { state, page } },
        }),
      ),
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
  });
  if (error && page > 1) show({ state, page: page - 1 }); // Its last frame has been settled.
  return (
    <Section
      title="Frames"
      actions={
        <SegmentedControl
          size="xs"
          value={state}
          onChange={(state) => show({ state: state as List, page: 1 })}
          data={Object.entries(LISTS).map(([value, label]) => ({ value, label }))}
        />
      }
    >
      {!data ? (
        <Pending error={error} />
      ) : data.count ? (
        <SimpleGrid cols={{ base: 1, xs: 2, md: 4 }}>
          {data.results.map((frame) => (
            <Verdict key={`${frame.id} ${frame.state}`} campaign={campaign} frame={frame} />
          ))}
        </SimpleGrid>
      ) : (
        <Text size="sm" c="dimmed">
          {state === "gold"
            ? "Settle any frame as gold, and every annotator is checked against it."
            : `No frame is ${LISTS[state].toLowerCase()}.`}
        </Text>
      )}
      <Pager
        count={data?.count ?? 0}
        perPage={PAGE_SIZE}
        page={page}
        onChange={(page) => show({ state, page })}
      />
    </Section>
  );
}

function Verdict({
  campaign,
  frame,
}: {
  campaign: Schema<"Campaign">;
  frame: Schema<"ReviewedFrame">;
}) {
  const [tags, setTags] = useState([...frame.tags]);
  const [gold, setGold] = useState(frame.gold);
  const settle = useAction((tags: string[] | null) =>
    body(
      api.POST("/api/campaigns/{id}/settle/", {
        ...byId(campaign.id),
        body: { frame: frame.id, tags, gold },
      }),
    ),
  );
  return (
    <Card withBorder padding="xs" role="group" aria-label={frame.name}>
      <Card.Section bg="black" component="a" href={frame.picture_url} target="_blank">
        <img
          src={frame.picture_url}
          alt="Open at full size"
          style={{ width: "100%", height: 200, objectFit: "contain", display: "block" }}
        />
      </Card.Section>
      <Stack gap={6} mt="xs" flex={1}>
        {frame.answers.map((answer, at) => (
          <Text key={at} size="xs" td={answer.withdrawn ? "line-through" : undefined}>
            {answer.by}:{" "}
            <Tags
              person={
                answer.unsure
                  ? [...answer.tags, "unsure"]
                  : answer.tags.length
                    ? answer.tags
                    : ["keep"]
              }
            />{" "}
            {answer.comment}
          </Text>
        ))}
        <Tags model={frame.model_suggests} />
        {campaign.state === "open" && (
          <>
            <Chip.Group multiple value={tags} onChange={setTags}>
              <Group gap={4} mt="auto">
                {campaign.tags?.map(({ name }) => (
                  <Chip key={name} value={name} size="xs" color="orange.4">
                    {spoken(name)}
                  </Chip>
                ))}
              </Group>
            </Chip.Group>
            <Group gap={6}>
              <Checkbox
                size="xs"
                label="Gold"
                flex={1}
                checked={gold}
                onChange={({ target }) => setGold(target.checked)}
              />
              {frame.state === "settled" && (
                <Button size="compact-xs" variant="default" onClick={() => settle.mutate(null)}>
                  Unsettle
                </Button>
              )}
              <Button
                size="compact-xs"
                variant="light"
                loading={settle.isPending}
                onClick={() => settle.mutate(tags)}
              >
                {tags.length ? "Settle: remove" : "Settle: keep"}
              </Button>
            </Group>
          </>
        )}
      </Stack>
    </Card>
  );
}
