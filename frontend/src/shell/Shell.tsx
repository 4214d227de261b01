import { AppShell, Button, Group, Menu, UnstyledButton } from "@mantine/core";
import { IconChevronDown } from "@tabler/icons-react";
import { useState } from "react";
import { Link, Outlet, useLocation } from "react-router";

import { Enrolment } from "../account/Enrolment";
import type { Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Entrance } from "../entrance/Entrance";
import { SignInPage } from "../entrance/pages";
import { useLiveUpdates } from "../jobs/live";
import { Pending } from "./Failure";
import { Logo } from "./Logo";
import { MeContext, teamsAs } from "./me";
import { signOut, useSitting } from "./useSitting";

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
  const { pathname } = useLocation();
  const leave = useAction(signOut);
  const [clinician, admin] = [teamsAs(me, "clinician").length, teamsAs(me, "admin").length];
  const pages = [
    { to: "/", label: "Worklist", shown: clinician || !me.teams.length },
    { to: "/headsets", label: "Headsets", shown: clinician },
    { to: "/studio", label: "Studio", shown: me.teams.length },
    { to: "/datasets", label: "Datasets", shown: me.teams.length },
    { to: "/campaigns", label: "Campaigns", shown: me.teams.length },
    { to: "/models", label: "Models", shown: admin },
    { to: "/exchange", label: "Exchange", shown: admin || me.is_superuser },
  ].filter(({ shown }) => shown);
  const seldom = [
    { to: "/account", label: "Your account", shown: true },
    { to: "/people", label: "People", shown: admin || me.is_superuser },
    { to: "/audit", label: "Audit log", shown: clinician || admin || me.is_superuser },
    { to: "/operation", label: "Operation", shown: admin || me.is_superuser },
  ].filter(({ shown }) => shown);
  return (
    <AppShell header={{ height: 52 }}>
      <AppShell.Header px="md" bg="dark.8">
        <Group h="100%" gap="xs" wrap="nowrap">
          <UnstyledButton component={Link} to="/" mr="sm" visibleFrom="xs">
            <Logo />
          </UnstyledButton>
          <Group component="nav" gap={4} flex={1} wrap="nowrap" style={{ overflowX: "auto" }}>
            {pages.map(({ to, label }) => (
              <Button
                key={to}
                component={Link}
                to={to}
                flex="none"
                size="compact-sm"
                color="gray"
                variant={`/${pathname.split("/")[1]}` === to ? "default" : "subtle"}
              >
                {label}
              </Button>
            ))}
          </Group>
          <Menu position="bottom-end">
            <Menu.Target>
              <Button
                variant="subtle"
                color="gray"
                size="compact-sm"
                rightSection={<IconChevronDown size={14} />}
              >
                {me.display_name}
              </Button>
            </Menu.Target>
            <Menu.Dropdown>
              {seldom.map(({ to, label }) => (
                <Menu.Item key={to} component={Link} to={to}>
                  {label}
                </Menu.Item>
              ))}
              {me.is_superuser && (
                <Menu.Item component="a" href="/admin/">
                  All users and teams
                </Menu.Item>
              )}
              <Menu.Item component="a" href="/api/docs/">
                API reference
              </Menu.Item>
              <Menu.Item onClick={() => leave.mutate()}>Sign out</Menu.Item>
            </Menu.Dropdown>
          </Menu>
        </Group>
      </AppShell.Header>
      <AppShell.Main>
        <MeContext value={me}>
          <Outlet />
        </MeContext>
      </AppShell.Main>
    </AppShell>
  );
}
