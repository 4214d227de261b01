import { TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, type Schema } from "../api/client";
import { Careful, Dialog } from "../shell/Dialog";
import { Form } from "../shell/Form";
import { day, moment } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Empty, Section } from "../shell/Page";
import { Secret } from "./Secret";

export function Tokens() {
  const tokens = useQuery({ queryKey: ["tokens"], queryFn: () => body(api.GET("/api/tokens/")) });
  return (
    <Section
      title="API tokens"
      actions={
        <Dialog label="New token" variant="light" size="xs">
          {() => <NewToken />}
        </Dialog>
      }
    >
      {tokens.data?.length ? (
        <Grid
          rows={[
            ["For", "Made", "Last used", ""],
            ...tokens.data.map(({ id, name, created_at, used_on }) => [
              name || "Unnamed",
              moment(created_at),
              used_on ? day(used_on) : "Never",
              <Careful
                key={id}
                label="Revoke"
                size="compact-xs"
                question="Revoke this token?"
                run={() => body(api.DELETE("/api/tokens/{id}/", { params: { path: { id } } }))}
              >
                Whatever uses it stops working at once.
              </Careful>,
            ]),
          ]}
        />
      ) : (
        tokens.data && <Empty>A token lets a script or a DICOMweb client act as you.</Empty>
      )}
    </Section>
  );
}

function NewToken() {
  const [token, setToken] = useState<string>();
  return token ? (
    <Secret text={token}>It can do all that you can, and is shown only now.</Secret>
  ) : (
    <Form
      verb="Make the token"
      submit={async (values: Schema<"TokenRequest">) =>
        setToken((await body(api.POST("/api/tokens/", { body: values }))).token)
      }
    >
      <TextInput name="name" label="What it is for" required data-autofocus />
    </Form>
  );
}
