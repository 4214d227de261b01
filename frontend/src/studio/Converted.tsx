import { Button, Group, Menu, Paper, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useRef, useState } from "react";
import { useNavigate } from "react-router";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Careful } from "../shell/Dialog";
import { moment } from "../shell/format";
import { LESSER } from "../shell/theme";
import { BeforeAndAfter, LayoutChoice, type Layout } from "./BeforeAndAfter";

const DRIFT_S = 0.08;

export function Converted({
  conversion,
  first,
}: {
  conversion: Schema<"Conversion">;
  first: boolean;
}) {
  const { id, name, suffix, synthetic, has_source: hasSource } = conversion;
  const navigate = useNavigate();
  const [opened, setOpened] = useState(first);
  const [layout, setLayout] = useState<Layout>(synthetic ? "Side by side" : "Slider");
  const follower = useRef<HTMLVideoElement>(null);
  const rate = useAction(
    (study: "realness" | "reliability") =>
      body(api.POST("/api/conversions/{id}/rate/", { ...byId(id), body: { study } })),
    () => {
      notifications.show({ message: "The study will be listed here in a moment." });
      return navigate("/campaigns");
    },
  );

  function follow({ currentTarget: leader }: { currentTarget: HTMLVideoElement }) {
    const other = follower.current;
    if (!other) return;
    other.playbackRate = leader.playbackRate;
    if (leader.paused || Math.abs(other.currentTime - leader.currentTime) > DRIFT_S)
      other.currentTime = leader.currentTime;
    if (leader.paused) other.pause();
    else other.play().catch(() => undefined);
  }

  const [source, result] = ["source", "result"].map(
    (role) => `/api/conversions/${id}/files/${role}/`,
  );
  const isVideo = suffix === ".mp4";
  return (
    <Paper withBorder p="sm" component="section" aria-label={name}>
      <Group gap={6}>
        <Text size="sm" flex="1 1 200px" truncate>
          {name}{" "}
          <Text span size="xs" c="dimmed">
            {conversion.model_name} · {moment(conversion.created_at)}
          </Text>
        </Text>
        {opened && hasSource && <LayoutChoice value={layout} onChange={setLayout} />}
        <Button {...LESSER} onClick={() => setOpened(!opened)}>
          {opened ? "Hide" : "Show"}
        </Button>
        <Button
          {...LESSER}
          component="a"
          href={result}
          download={`${name.replace(/\.\w+$/, "")}${hasSource ? " converted" : ""}${suffix}`}
        >
          Download
        </Button>
        {isVideo && hasSource && (
          <Menu>
            <Menu.Target>
              <Button {...LESSER}>Have it rated</Button>
            </Menu.Target>
            <Menu.Dropdown>
              <Menu.Label>The team and the raters will see parts of it</Menu.Label>
              <Menu.Item onClick={() => rate.mutate("realness")}>Realness of its clips</Menu.Item>
              <Menu.Item onClick={() => rate.mutate("reliability")}>
                Reliability beside the source
              </Menu.Item>
            </Menu.Dropdown>
          </Menu>
        )}
        <Careful
          {...LESSER}
          label="Delete"
          question={`Delete ${name}?`}
          run={() => body(api.DELETE("/api/conversions/{id}/", byId(id)))}
        >
          It goes for good.
        </Careful>
      </Group>
      {opened && (
        <div style={{ height: "56vh", marginTop: 8 }}>
          <BeforeAndAfter
            layout={layout}
            synthetic={synthetic}
            before={
              hasSource &&
              (isVideo ? (
                <video ref={follower} src={source} muted playsInline />
              ) : (
                <img src={source} alt="Before" />
              ))
            }
            after={
              isVideo ? (
                <video
                  src={result}
                  controls
                  playsInline
                  onPlay={follow}
                  onPause={follow}
                  onSeeked={follow}
                  onTimeUpdate={follow}
                />
              ) : (
                <img src={result} alt="After" />
              )
            }
          />
        </div>
      )}
    </Paper>
  );
}
