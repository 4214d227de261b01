import { Button, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSearchParams } from "react-router";

import { api, body, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Pending } from "../shell/Failure";
import { capitalised, count, moment } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Empty, Page } from "../shell/Page";
import { Pager } from "../shell/Pager";

type Query = Schema<"AuditQueryRequest">;
const PAGE_SIZE = 50;
const ACTIONS = ["saw", "changed", "exported", "deleted"];

export function Component() {
  const [address, setAddress] = useSearchParams();
  const patient = address.get("patient") ?? undefined;
  const [typed, setTyped] = useState<Query>({});
  const [filters] = useDebouncedValue(typed, 200);
  const [page, setPage] = useState(1);
  const wanted = { ...filters, patient };
  const events = useQuery({
    queryKey: ["audit", wanted, page],
    queryFn: () =>
      body(api.POST("/api/audit/search/", { body: wanted, params: { query: { page } } })),
    placeholderData: keepPreviousData,
  });
  const download = useAction(async () => {
    const table = await body(api.POST("/api/audit/table/", { body: wanted, parseAs: "blob" }));
    const href = URL.createObjectURL(table);
    Object.assign(document.createElement("a"), { href, download: "audit.csv" }).click();
  });
  const filter = (name: keyof Query, label: string) => ({
    label,
    flex: "1 1 140px",
    onChange({ target }: { target: { value: string } }) {
      setTyped({ ...typed, [name]: target.value.trim() || undefined });
      setPage(1);
    },
  });
  return (
    <Page
      title="Audit log"
      facts={`${events.data ? `${count(events.data.count, "event")}. ` : ""}Seeing the same thing again is logged once in ten minutes.`}
      actions={
        <>
          {patient && (
            <Button variant="light" onClick={() => setAddress({})}>
              Show all patients
            </Button>
          )}
          <Button variant="default" loading={download.isPending} onClick={() => download.mutate()}>
            Download CSV
          </Button>
        </>
      }
    >
      <Group gap="xs">
        <TextInput {...filter("identifier", "Patient ID")} autoComplete="off" />
        <TextInput {...filter("username", "User name")} />
        <NativeSelect
          {...filter("action", "Action")}
          data={[
            { value: "", label: "Any" },
            ...ACTIONS.map((value) => ({ value, label: capitalised(value) })),
          ]}
        />
        <TextInput {...filter("since", "From")} type="date" />
        <TextInput {...filter("until", "To")} type="date" />
      </Group>
      {!events.data ? (
        <Pending error={events.error} />
      ) : events.data.count ? (
        <>
          <Grid
            rows={[
              ["When", "Who", "Action", "What", "Patient"],
              ...events.data.results.map((event) => [
                moment(event.at),
                <div key="who">
                  {event.username || "Viscera"}
                  <Text size="xs" c="dimmed">
                    {[event.device, event.address].filter(Boolean).join(" · ")}
                  </Text>
                </div>,
                capitalised(event.action),
                capitalised(event.what),
                event.patient_name ?? `Patient ${event.patient.slice(0, 8)}`,
              ]),
            ]}
          />
          <Pager count={events.data.count} perPage={PAGE_SIZE} page={page} onChange={setPage} />
        </>
      ) : (
        <Empty>Nothing matches. A patient ID or a user name must be typed whole.</Empty>
      )}
    </Page>
  );
}
