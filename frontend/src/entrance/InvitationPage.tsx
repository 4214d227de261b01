import { Alert, Anchor, Group, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, type Schema } from "../api/client";
import { Pending } from "../shell/Failure";
import { Form } from "../shell/Form";
import { useSitting } from "../shell/useSitting";
import { Entrance } from "./Entrance";
import { goHome, linkKey, newPassword, ProviderButton, userName } from "./fields";
import { SignInPage } from "./pages";

export function InvitationPage() {
  const key = linkKey();
  const { me } = useSitting();
  const [signingIn, setSigningIn] = useState(false);
  const { data: offer, error } = useQuery({
    queryKey: ["invitation"],
    queryFn: () => body(api.POST("/api/entrance/invitation/", { body: { key } })),
    staleTime: "static",
  });
  if (signingIn) return <SignInPage />;
  if (!offer || me === undefined)
    return (
      <Entrance title="An invitation">
        {error ? <Alert color="red">{error.message}</Alert> : <Pending />}
      </Entrance>
    );
  return (
    <Entrance title={`Join ${offer.team_name}`}>
      <Text size="sm" mb="md">
        {offer.by} invites you as {new Intl.ListFormat("en-GB").format(offer.roles)}.
      </Text>
      {me ? (
        <Form
          verb={`Join as ${me.display_name}`}
          submit={() => body(api.POST("/api/acceptance/", { body: { key } }))}
          onDone={goHome}
        >
          {null}
        </Form>
      ) : (
        <>
          <ProviderButton invitation={key} />
          <Form
            verb="Create my account"
            submit={(values: Schema<"NewUserRequest">) =>
              body(api.POST("/api/entrance/newcomer/", { body: { ...values, key } }))
            }
            onDone={goHome}
          >
            {userName}
            <Group grow>
              <TextInput name="first_name" label="Given name" autoComplete="given-name" />
              <TextInput name="last_name" label="Family name" autoComplete="family-name" />
            </Group>
            {newPassword()}
          </Form>
          <Anchor component="button" size="sm" mt="md" onClick={() => setSigningIn(true)}>
            I have an account already
          </Anchor>
        </>
      )}
    </Entrance>
  );
}
