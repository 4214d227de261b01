import { Button, Group, NativeSelect, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useNavigate } from "react-router";

import { api, body } from "../api/client";
import { useAction } from "../api/queries";
import { JobCard } from "../jobs/JobCard";
import { pollWhileActive } from "../jobs/live";
import { teamsAs, useMe } from "../shell/me";
import { Page } from "../shell/Page";
import { TextLink } from "../shell/TextLink";
import { useTeam } from "../shell/useTeam";
import { FileChooser } from "../upload/FileChooser";
import { Transfers } from "../upload/TransferCard";
import { startTransfer } from "../upload/transfers";
import { Converted } from "./Converted";
import { useFilters } from "./useFilters";

export function Component() {
  const { team, teamSelect, forTeam } = useTeam();
  const navigate = useNavigate();
  const filters = useFilters(team);
  const [chosen, choose] = useState("");
  const model = chosen || (filters[0]?.value ?? "");
  const { data } = useQuery({
    queryKey: ["conversions"],
    queryFn: () => body(api.GET("/api/conversions/")),
    refetchInterval: ({ state }) =>
      pollWhileActive(state.data?.results.flatMap((each) => each.job ?? [])),
  });
  const camera = useAction(
    () => body(api.POST("/api/sessions/", { ...forTeam, body: { kind: "camera" } })),
    ({ id }) => navigate(`/simulators/${id}`),
  );
  const colon = useAction(
    () =>
      body(api.POST("/api/samples/", { params: { query: { team: `${team}`, kind: "colon" } } })),
    () => navigate("/"),
  );
  const convert = (files: File[]) =>
    files.forEach((file) =>
      startTransfer([file], team, "studio", (uploads) =>
        api.POST("/api/conversions/", { ...forTeam, body: { uploads, model } }),
      ),
    );
  const clinical = teamsAs(useMe(), "clinician").some(({ id }) => id === team);
  return (
    <Page title="Studio" actions={teamSelect}>
      <SimpleGrid cols={{ base: 1, md: 3 }}>
        <Offer
          title="Convert a file"
          text="Clear the smoke from an image or a video, clean up ultrasound, or make a phantom or a rendering look real. Only you see the result."
        >
          <NativeSelect
            aria-label="Model"
            flex="1 1 100%"
            data={filters}
            value={model}
            onChange={({ target }) => choose(target.value)}
          />
          <FileChooser label="Files to convert" multiple disabled={!model} onFiles={convert}>
            Choose files
          </FileChooser>
        </Offer>
        <Offer
          title="Live camera"
          text="Pick the endoscope's camera or an ultrasound scanner's video, and watch it through a model as you work."
        >
          <Button variant="default" loading={camera.isPending} onClick={() => camera.mutate()}>
            Open a camera
          </Button>
        </Offer>
        <Offer
          title="Virtual colonoscopy"
          text={
            clinical
              ? "Open a CT colonography from the worklist, and choose “Fly through the colon”."
              : "It starts from a patient's CT, so it needs the clinician role."
          }
        >
          {clinical && (
            <>
              <Button variant="default" loading={colon.isPending} onClick={() => colon.mutate()}>
                Add a synthetic colon
              </Button>
              <TextLink to="/">Worklist</TextLink>
            </>
          )}
        </Offer>
      </SimpleGrid>
      <Transfers place="studio" />
      {data?.results.map((each, at) =>
        each.suffix ? (
          <Converted key={each.id} conversion={each} first={!at} />
        ) : (
          each.job?.title && <JobCard key={each.id} job={each.job} />
        ),
      )}
    </Page>
  );
}

function Offer({ title, text, children }: { title: string; text: string; children: ReactNode }) {
  return (
    <Paper withBorder p="md">
      <Stack gap="xs" h="100%">
        <Title order={2} size="h5">
          {title}
        </Title>
        <Text size="sm" c="dimmed" flex={1}>
          {text}
        </Text>
        <Group gap="xs">{children}</Group>
      </Stack>
    </Paper>
  );
}
