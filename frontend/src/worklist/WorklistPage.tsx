import {
  Anchor,
  Button,
  Container,
  Group,
  NativeSelect,
  Paper,
  Stack,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useDebouncedValue, useHotkeys } from "@mantine/hooks";
import { IconCloudUpload, IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { Navigate } from "react-router";

import { api, body, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { pollWhileActive } from "../jobs/live";
import { Message, Pending } from "../shell/Failure";
import { NOTICE } from "../shell/format";
import { teamsAs, useMe } from "../shell/me";
import { Pager } from "../shell/Pager";
import { FilePickers } from "../upload/FilePickers";
import { startTransfer } from "../upload/transfers";
import { Arrivals } from "./Arrivals";
import { StudyTable } from "./StudyTable";

const PAGE_SIZE = 25;

export function WorklistPage() {
  const me = useMe();
  const [first, ...others] = teamsAs(me, "clinician");
  if (!first && me.teams.length)
    return <Navigate to={teamsAs(me, "annotator").length ? "/campaigns" : "/models"} replace />;
  return first ? (
    <Worklist teams={[first, ...others]} />
  ) : (
    <Message title="Only clinicians see patients">
      Ask whoever runs this site for the clinician role in a team.
    </Message>
  );
}

function Worklist({ teams }: { teams: [Schema<"MyTeam">, ...Schema<"MyTeam">[]] }) {
  const [team, setTeam] = useState(teams[0].id);
  const [typed, setTyped] = useState("");
  const [text] = useDebouncedValue(typed, 150);
  const [page, setPage] = useState(1);
  const search = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => search.current?.focus()]]);

  const studies = useQuery({
    queryKey: ["studies", text, page],
    queryFn: () => body(api.POST("/api/worklist/search/", { body: { text, page } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      pollWhileActive(state.data?.results.flatMap((study) => study.segmenting ?? [])),
  });
  const forTeam = { params: { query: { team: `${team}` } } };
  const sample = useAction(() => body(api.POST("/api/samples/", forTeam)));
  const ultrasound = useAction(() => body(api.POST("/api/clips/sample/", forTeam)));
  const trySample = (
    <Button variant="light" loading={sample.isPending} onClick={() => sample.mutate()}>
      Try a synthetic sample
    </Button>
  );

  return (
    <Container size="xl" py="lg">
      <Stack>
        <Group gap="sm">
          <Title order={1} size="h3" mr="sm">
            Worklist
          </Title>
          <TextInput
            ref={search}
            type="search"
            aria-label="Search"
            placeholder="Name, ID, date or description"
            leftSection={<IconSearch size={16} />}
            flex="1 1 220px"
            value={typed}
            onChange={(event) => {
              setTyped(event.target.value);
              setPage(1);
            }}
          />
          {teams.length > 1 && (
            <NativeSelect
              aria-label="Team to upload to"
              data={teams.map(({ id, name }) => ({ value: `${id}`, label: `Upload to ${name}` }))}
              onChange={(event) => setTeam(Number(event.target.value))}
            />
          )}
          <FilePickers
            onFiles={(files) =>
              startTransfer(files, team, "worklist", (uploads) =>
                api.POST("/api/scans/", { body: { uploads } }),
              )
            }
          />
        </Group>
        <Arrivals />
        {!studies.data ? (
          <Pending error={studies.error} />
        ) : studies.data.count ? (
          <>
            <StudyTable studies={studies.data.results} />
            <Pager count={studies.data.count} perPage={PAGE_SIZE} page={page} onChange={setPage} />
          </>
        ) : text ? (
          <Message title="No study matches">Try fewer words, or a date as 2026-03-14.</Message>
        ) : (
          <Paper withBorder px="md" py={64} style={{ borderStyle: "dashed" }}>
            <Stack align="center" gap="xs" ta="center">
              <IconCloudUpload size={44} stroke={1.2} />
              <Title order={2} size="h4">
                Drop an abdominal CT anywhere on this page
              </Title>
              <Text c="dimmed" mb="sm">
                DICOM, NIfTI, NRRD or MetaImage: files, a folder or a zip. The liver is measured as
                soon as it arrives. Ultrasound comes in the same way.
              </Text>
              {trySample}
            </Stack>
          </Paper>
        )}
        <Group justify="space-between">
          <Text size="xs" c="dimmed">
            {NOTICE}
          </Text>
          <Group>
            {Boolean(studies.data?.count) && (
              <Anchor component="button" size="xs" onClick={() => sample.mutate()}>
                Add the synthetic sample
              </Anchor>
            )}
            <Anchor component="button" size="xs" onClick={() => ultrasound.mutate()}>
              Add the ultrasound sample
            </Anchor>
          </Group>
        </Group>
      </Stack>
    </Container>
  );
}
