import { Alert, Anchor, Button, Text, TextInput } from "@mantine/core";
import { useState } from "react";

import { api, body, type Schema } from "../api/client";
import { Form } from "../shell/Form";
import { Entrance } from "./Entrance";
import {
  currentPassword,
  goHome,
  linkKey,
  newPassword,
  ProviderButton,
  useCodeWhenAsked,
  userName,
  useWaysIn,
} from "./fields";

export function SignInPage() {
  const { codeField, attempt } = useCodeWhenAsked();
  return (
    <Entrance title="Sign in">
      <ProviderButton invitation={location.pathname === "/invitation" ? linkKey() : ""} />
      <Form
        verb="Sign in"
        submit={(values: Schema<"CredentialsRequest">) =>
          attempt(api.POST("/api/sign-in/", { body: values }), () => location.reload())
        }
      >
        {userName}
        {currentPassword("Password")}
        {codeField}
      </Form>
      <Anchor href="/forgotten" size="sm" display="block" mt="md">
        I forgot my password
      </Anchor>
    </Entrance>
  );
}

export function ForgottenPage() {
  const waysIn = useWaysIn();
  const [sent, setSent] = useState(false);
  return (
    <Entrance title="Forgotten password">
      {waysIn?.sends_email === false ? (
        <Text size="sm">This site sends no email. Ask whoever runs it for a new link.</Text>
      ) : sent ? (
        <Text size="sm">
          If that account has an email address, a link is on its way. If none comes, ask whoever
          runs this site.
        </Text>
      ) : (
        <Form
          verb="Email me a link"
          submit={(values: Schema<"ForgottenRequest">) =>
            body(api.POST("/api/entrance/forgotten/", { body: values }))
          }
          onDone={() => setSent(true)}
        >
          <TextInput name="name" label="User name or email" required autoFocus />
        </Form>
      )}
      <Anchor href="/" size="sm" display="block" mt="md">
        Back to signing in
      </Anchor>
    </Entrance>
  );
}

/** Where the OpenID provider's answer leads if it lets nobody in. */
export function TurnedAwayPage() {
  const [problem] = useState(() => /(?:^|; )problem=([^;]*)/.exec(document.cookie)?.[1]);
  return (
    <Entrance title="That did not work">
      {problem && (
        <Alert color="red" mb="md">
          {decodeURIComponent(problem)}
        </Alert>
      )}
      <Button fullWidth onClick={goHome}>
        Back to Viscera
      </Button>
    </Entrance>
  );
}

export function SetupPage() {
  return (
    <Entrance title="Create the first user">
      <Form
        verb="Create user"
        submit={(values: Schema<"SetupRequest">) =>
          body(api.POST("/api/setup/", { body: { ...values, key: linkKey() } }))
        }
        onDone={goHome}
      >
        {userName}
        {newPassword()}
        <TextInput
          name="team"
          label="Team"
          description="Its clinicians share their patients"
          defaultValue="Surgery"
          required
        />
      </Form>
    </Entrance>
  );
}

export function PasswordPage() {
  const { codeField, attempt } = useCodeWhenAsked();
  return (
    <Entrance title="Choose a password">
      <Form
        verb="Save and sign in"
        submit={(values: Schema<"PasswordRequest">) =>
          attempt(api.POST("/api/password/", { body: { ...values, key: linkKey() } }), goHome)
        }
      >
        {newPassword()}
        {codeField}
      </Form>
    </Entrance>
  );
}
