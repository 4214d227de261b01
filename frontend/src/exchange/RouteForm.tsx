import { Checkbox, Modal, NativeSelect, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { api, body, byId } from "../api/client";
import { Form } from "../shell/Form";
import { KINDS, valueOf, type Direction, type Route } from "./routes";

interface Props {
  direction: Direction;
  route: Partial<Route> & Pick<Route, "kind">;
  onClose: () => void;
}

export function RouteForm({ direction, route, onClose }: Props) {
  const kind = KINDS[direction][route.kind];
  const teams = useQuery({ queryKey: ["teams"], queryFn: () => body(api.GET("/api/teams/")) });

  function save(values: Record<string, string>) {
    const checks = { enabled: "enabled" in values, approved_only: "approved_only" in values };
    const given = { body: { ...values, ...checks, kind: route.kind } as never };
    return route.id
      ? body<unknown>(api.PATCH(`/api/${direction}/{id}/`, { ...byId(route.id), ...given }))
      : body<unknown>(api.POST(`/api/${direction}/`, given));
  }

  return (
    <Modal opened={teams.isSuccess} onClose={onClose} title={kind?.title}>
      <Form verb="Save" submit={save} onDone={onClose}>
        <TextInput name="name" label="Name" defaultValue={route.name} required data-autofocus />
        <NativeSelect
          name="team"
          label="Team"
          defaultValue={route.team}
          data={teams.data?.map(({ id, name }) => ({ value: `${id}`, label: name }))}
        />
        {kind?.fields.map((field) => (
          <TextInput
            key={field.name}
            name={field.name}
            label={field.label}
            description={field.description}
            type={field.type}
            defaultValue={valueOf(route, field)}
            required
          />
        ))}
        {direction === "destinations" && (
          <Checkbox
            name="approved_only"
            label="Approved results only"
            defaultChecked={"approved_only" in route && route.approved_only}
          />
        )}
        <Checkbox name="enabled" label="Switched on" defaultChecked={route.enabled ?? true} />
      </Form>
    </Modal>
  );
}
