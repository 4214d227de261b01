import {
  Button,
  Container,
  Group,
  Input,
  NativeSelect,
  Progress,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
  VisuallyHidden,
} from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import tiles from "../datasets/tiles.module.css";
import { Entrance } from "../entrance/Entrance";
import { Pending } from "../shell/Failure";
import { Form } from "../shell/Form";

/** What a rater's link opens. They need no account. */
export function Component() {
  const [study = "", key = ""] = location.hash.slice(1).split(".");
  const knock = (more = {}) =>
    body(
      api.POST("/api/rating/{study}/", {
        params: { path: { study } },
        body: { key, join: false, name: "", group: "", ...more },
      }),
    );
  const { data: sitting, error } = useQuery({ queryKey: ["sitting"], queryFn: () => knock() });
  const [chosen, setPosition] = useState<number>();
  if (!sitting) return <Pending error={error} />;
  const { items, groups } = sitting;
  if (!items) {
    return (
      <Entrance title="Rate some pictures">
        <Form verb="Begin" submit={(values: object) => knock({ ...values, join: true })}>
          <Text size="sm" c="dimmed">
            They come in random order, and you are not told where each is from. You can stop, and go
            on later in this browser.
          </Text>
          <TextInput name="name" label="Your name or initials, if you like" />
          {groups.length > 0 && (
            <NativeSelect
              name="group"
              label="Your group"
              data={[{ value: "", label: "Choose" }, ...groups]}
              required
            />
          )}
        </Form>
      </Entrance>
    );
  }
  const position = chosen ?? items.findIndex((item) => !item.rating);
  const item = items[position];
  if (!item) {
    return (
      <Entrance title="Thank you">
        <Text size="sm">All your ratings are saved. You can close this page.</Text>
      </Entrance>
    );
  }
  return (
    <Container component="main" size="lg" py="md">
      <VisuallyHidden component="h1">Rate some pictures</VisuallyHidden>
      <Progress
        value={(100 * position) / items.length}
        mb="md"
        aria-label={`Item ${position + 1} of ${items.length}`}
      />
      <Questions
        key={position}
        study={study}
        sitting={sitting}
        item={item}
        position={position}
        onMove={setPosition}
      />
    </Container>
  );
}

interface Props {
  study: string;
  sitting: Schema<"Sitting">;
  item: Schema<"ToRate">;
  position: number;
  onMove: (position: number) => void;
}

function Questions({ study, sitting: { kind, questions }, item, position, onMove }: Props) {
  const counts = questions.filter(({ options }) => options.length > 5).map(({ key }) => [key, 0]);
  const [values, setValues] = useState<Record<string, number>>(
    item.rating?.values ?? Object.fromEntries(counts),
  );
  const [comment, setComment] = useState(item.rating?.comment ?? "");
  const save = useAction(
    (values: Record<string, number>) =>
      body(
        api.PUT("/api/rating/{study}/{position}/", {
          params: { path: { study, position } },
          body: { values, comment },
        }),
      ),
    () => onMove(position + 1),
  );
  const [only] = questions.length === 1 ? questions : [];

  function answer(key: string, value: number) {
    setValues({ ...values, [key]: value });
    if (only && !save.isPending) save.mutate({ [key]: value });
  }

  const firstKey = kind === "realness" ? 0 : 1;
  useHotkeys(only?.options.map((_, at) => [`${at + firstKey}`, () => answer(only.key, at)]) ?? []);
  const url = `/api/rating/${study}/${position}`;
  return (
    <Stack>
      <Group grow gap="xs" className={tiles.large}>
        {kind === "reliability" && <img src={`${url}/source/`} alt="The source" />}
        {item.is_clip ? (
          <video src={`${url}/shown/`} autoPlay muted loop playsInline controls />
        ) : (
          <img
            src={`${url}/shown/`}
            alt="To be rated"
            style={{ height: only ? "62vh" : undefined }}
          />
        )}
      </Group>
      {!only && (
        <Text size="sm" c="dimmed" ta="center">
          The source is on the left, and the result on the right.
        </Text>
      )}
      <SimpleGrid cols={only ? 1 : { base: 2, sm: 4 }}>
        {questions.map(({ key, text, options }) =>
          options.length > 5 ? (
            <NativeSelect
              key={key}
              label={text}
              data={options}
              value={values[key]}
              onChange={({ target }) => answer(key, target.selectedIndex)}
            />
          ) : (
            <Input.Wrapper
              key={key}
              label={text}
              labelElement="div"
              role="group"
              aria-label={text}
              size={only ? "lg" : "sm"}
              ta={only && "center"}
            >
              <Group gap={6} mt={6} justify={only && "center"}>
                {options.map((option, at) => (
                  <Button
                    key={option}
                    size={only ? "md" : "compact-sm"}
                    variant={values[key] === at ? "filled" : "default"}
                    aria-pressed={values[key] === at}
                    onClick={() => answer(key, at)}
                  >
                    {only && `${at + firstKey} · `}
                    {option}
                  </Button>
                ))}
              </Group>
            </Input.Wrapper>
          ),
        )}
      </SimpleGrid>
      <Group>
        <Button
          variant="subtle"
          color="gray"
          disabled={!position}
          onClick={() => onMove(position - 1)}
        >
          Back
        </Button>
        <TextInput
          flex={1}
          aria-label="Comment"
          placeholder="A comment, if you have one"
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
        {!only && (
          <Button loading={save.isPending} onClick={() => save.mutate(values)}>
            Next
          </Button>
        )}
      </Group>
    </Stack>
  );
}
