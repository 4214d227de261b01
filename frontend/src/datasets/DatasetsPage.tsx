import {
  AspectRatio,
  Button,
  Card,
  NativeSelect,
  SimpleGrid,
  Text,
  TextInput,
} from "@mantine/core";
import { Link, useNavigate } from "react-router";

import { api, body, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Dialog } from "../shell/Dialog";
import { Pending } from "../shell/Failure";
import { Form } from "../shell/Form";
import { count } from "../shell/format";
import { Empty, Page } from "../shell/Page";
import { useTeam } from "../shell/useTeam";
import { KINDS, useDatasets } from "./queries";
import { Terms } from "./Terms";

export function Component() {
  const { team, teamSelect, forTeam } = useTeam();
  const { data, error } = useDatasets();
  const navigate = useNavigate();
  const open = ({ id }: { id: string }) => navigate(`/datasets/${id}`);
  const sample = useAction(() => body(api.POST("/api/datasets/sample/", forTeam)), open);
  const own = data?.filter((dataset) => dataset.team === team);
  const create = (values: Schema<"DatasetRequest">) =>
    body(api.POST("/api/datasets/", { ...forTeam, body: values })).then(open);
  return (
    <Page
      title="Datasets"
      actions={
        <>
          {teamSelect}
          <Dialog label="New dataset">
            {() => (
              <Form verb="Create" submit={create}>
                <TextInput name="name" label="Name" required data-autofocus />
                <NativeSelect
                  name="kind"
                  label="It holds"
                  data={Object.entries(KINDS).map(([value, { title }]) => ({
                    value,
                    label: title,
                  }))}
                />
                <Terms />
              </Form>
            )}
          </Dialog>
        </>
      }
    >
      {!own ? (
        <Pending error={error} />
      ) : own.length ? (
        <SimpleGrid cols={{ base: 2, sm: 3, md: 5 }}>
          {own.map(({ id, name, kind, cover_url: cover, versions: [latest] }) => (
            <Card key={id} component={Link} to={`/datasets/${id}`} withBorder padding="sm">
              <Card.Section bg="black" mb="xs">
                <AspectRatio ratio={4 / 3}>
                  {cover ? <img src={cover} alt="" /> : <div />}
                </AspectRatio>
              </Card.Section>
              <Text fw={500} truncate>
                {name}
              </Text>
              <Text size="xs" c="dimmed">
                {latest
                  ? `${count(latest.summary.items, KINDS[kind].noun)} · version ${latest.number}`
                  : "Empty"}
              </Text>
            </Card>
          ))}
        </SimpleGrid>
      ) : (
        <Empty
          action={
            <Button variant="light" loading={sample.isPending} onClick={() => sample.mutate()}>
              Try a generated sample set
            </Button>
          }
        >
          A dataset holds frames, clips, pairs or labelled scans to cleanse, rate and train on. Make
          a new one from your own files.
        </Empty>
      )}
    </Page>
  );
}
