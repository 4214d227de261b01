import { AppShell } from "@mantine/core";
import { useState } from "react";
import { Outlet } from "react-router";

import { Enrolment } from "../account/Enrolment";
import type { Schema } from "../api/client";
import { Entrance } from "../entrance/Entrance";
import { SignInPage } from "../entrance/pages";
import { useLiveUpdates } from "../jobs/live";
import { Pending } from "./Failure";
import { Header } from "./Header";
import { MeContext } from "./me";
import { useSitting } from "./useSitting";

export function Shell() {
  const { me, error } = useSitting();
  if (me === undefined) return <Pending error={error} />;
  return me ? <Admitted me={me} /> : <SignInPage />;
}

function Admitted({ me }: { me: Schema<"Me"> }) {
  // It stays up after the first code, so that the recovery codes can be read.
  const [enrolling] = useState(me.must_enrol);
  return enrolling || me.must_enrol ? (
    <Entrance title="This site needs two-factor sign-in">
      <Enrolment onDone={() => location.reload()} />
    </Entrance>
  ) : (
    <SignedIn me={me} />
  );
}

function SignedIn({ me }: { me: Schema<"Me"> }) {
  useLiveUpdates();
  return (
    <MeContext value={me}>
      <AppShell header={{ height: 52 }}>
        <Header />
        <AppShell.Main>
          <Outlet />
        </AppShell.Main>
      </AppShell>
    </MeContext>
  );
}
