import { NativeSelect, Text } from "@mantine/core";
import { useNavigate } from "react-router";

import { api, body, byId, type Schema } from "../../api/client";
import { useDatasets } from "../../datasets/queries";
import { Form } from "../../shell/Form";

export function CaptureForm({
  session: { team, series },
  point,
}: {
  session: Schema<"Session">;
  point?: number[];
}) {
  const navigate = useNavigate();
  const datasets =
    useDatasets().data?.filter((each) => each.team === team && each.kind === "images") ?? [];

  async function capture({ dataset, views }: Record<string, string>) {
    const fresh = {
      params: { query: { team: `${team}` } },
      body: { name: "Virtual endoscopy", kind: "images" as const },
    };
    const id = dataset || (await body(api.POST("/api/datasets/", fresh))).id;
    await body(
      api.POST("/api/datasets/{id}/flight/", {
        ...byId(id),
        body: { series: series ?? "", point, views: Number(views) || undefined },
      }),
    );
    await navigate(`/datasets/${id}`);
  }

  return (
    <Form verb="Capture" submit={capture}>
      <NativeSelect
        name="dataset"
        label="Into"
        data={[
          { value: "", label: "A new dataset" },
          ...datasets.map(({ id, name }) => ({ value: id, label: name })),
        ]}
      />
      <NativeSelect
        name="views"
        label="Frames"
        data={[
          { value: "1000", label: "1,000 scattered views, best for training" },
          { value: "100", label: "100 scattered views" },
          { value: "", label: "One every millimetre of the path" },
        ]}
      />
      <Text size="xs" c="dimmed">
        They carry no name, and everyone in the team can see them.
      </Text>
    </Form>
  );
}
