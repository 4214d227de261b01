import { Button, Center, Code, Stack, Text } from "@mantine/core";
import { useState } from "react";

import { api, body, type Schema } from "../api/client";
import { code, currentPassword } from "../entrance/fields";
import { Qr } from "../headsets/Qr";
import { Form } from "../shell/Form";
import { Secret } from "./Secret";

/** From the password, by way of the app's first code, to the recovery codes. */
export function Enrolment({ onDone }: { onDone: () => void }) {
  const [url, setUrl] = useState<string>();
  const [codes, setCodes] = useState<string[]>();
  if (codes)
    return (
      <Stack gap="sm">
        <Secret text={codes.join("\n")}>
          Keep these recovery codes away from your phone. Each signs you in once, and they are not
          shown again.
        </Secret>
        <Button onClick={onDone}>I have kept them</Button>
      </Stack>
    );
  return url ? (
    <Form
      key="code"
      verb="Switch on"
      submit={async (values: Schema<"CodeRequest">) =>
        setCodes((await body(api.POST("/api/two-factor/confirm/", { body: values }))).codes)
      }
    >
      <Center>
        <Qr url={url} />
      </Center>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        Scan this with an authenticator app, or type in its key:{" "}
        <Code>{/secret=(\w+)/.exec(url)?.[1]}</Code>
      </Text>
      {code("The six digits that the app now shows")}
    </Form>
  ) : (
    <Form
      verb="Continue"
      submit={async (values: Schema<"ProofRequest">) =>
        setUrl((await body(api.POST("/api/two-factor/begin/", { body: values }))).url)
      }
    >
      {currentPassword("Your password")}
    </Form>
  );
}
