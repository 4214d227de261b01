import { Button, Code, Menu } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body } from "../api/client";
import { Pending } from "../shell/Failure";
import { useMe } from "../shell/me";
import { Empty, Page, Section } from "../shell/Page";
import { ReceiverCard } from "./ReceiverCard";
import { RouteCard } from "./RouteCard";
import { RouteForm } from "./RouteForm";
import { KINDS, type Direction, type Route } from "./routes";

export function Component() {
  return (
    <Page
      title="Exchange"
      facts={
        <>
          Let scans arrive and results leave without a click. DICOMweb is always on, at{" "}
          <Code>{location.origin}/dicomweb</Code>, for any clinician's API token.
        </>
      }
    >
      <Routes
        direction="inlets"
        title="Ways in"
        empty="None yet. Add a folder to watch, or a scanner or archive that may send."
      />
      <Routes
        direction="destinations"
        title="Ways out"
        empty="None yet. Add an archive, a folder or an email address for results."
      />
      <ReceiverCard />
    </Page>
  );
}

function Routes({
  direction,
  title,
  empty,
}: {
  direction: Direction;
  title: string;
  empty: string;
}) {
  const { is_superuser } = useMe();
  const [editing, setEditing] = useState<Partial<Route> & Pick<Route, "kind">>();
  const routes = useQuery({
    queryKey: [direction],
    queryFn: (): Promise<Route[]> =>
      direction === "inlets" ? body(api.GET("/api/inlets/")) : body(api.GET("/api/destinations/")),
    refetchInterval: 3000,
  });
  return (
    <Section
      title={title}
      actions={
        <Menu position="bottom-end">
          <Menu.Target>
            <Button size="xs" variant="light" leftSection={<IconPlus size={14} />}>
              Add
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {!is_superuser && <Menu.Label>Paths and hosts need a superuser</Menu.Label>}
            {Object.entries(KINDS[direction]).map(([kind, { title }]) => (
              <Menu.Item
                key={kind}
                disabled={!is_superuser && kind !== "email"}
                onClick={() => setEditing({ kind: kind as Route["kind"] })}
              >
                {title}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      }
    >
      {!routes.data && <Pending error={routes.error} />}
      {routes.data?.length === 0 && <Empty>{empty}</Empty>}
      {routes.data?.map((route) => (
        <RouteCard
          key={route.id}
          direction={direction}
          route={route}
          onEdit={() => setEditing(route)}
        />
      ))}
      {editing && (
        <RouteForm direction={direction} route={editing} onClose={() => setEditing(undefined)} />
      )}
    </Section>
  );
}
