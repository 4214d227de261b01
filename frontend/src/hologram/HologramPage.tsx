import { Alert, Anchor, Badge, Button, Group, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import { Link, useParams } from "react-router";

import { api, body, byId } from "../api/client";
import { complain } from "../api/queries";
import { InviteButton } from "../headsets/Invitation";
import { Message, Pending } from "../shell/Failure";
import layout from "../study/study.module.css";
import { actionsFor, lockAction } from "./actions";
import { ActionButton, Controls } from "./Controls";
import { Desk } from "./Desk";
import { Session, statusOf } from "./Session";
import { hasVoice, listen, mayHaveVoice } from "./voice";
import { World } from "./World";
import { Headset, immersiveMode } from "./xr/Headset";

export function Component() {
  const { id = "" } = useParams();
  const found = useQuery({
    queryKey: ["session", id],
    queryFn: () => body(api.GET("/api/sessions/{id}/", byId(id))),
    refetchInterval: 10_000,
  });
  // Only a refusal closes the page: a lost connection must leave it there to rejoin.
  if (
    found.error &&
    "status" in found.error &&
    [401, 403, 404].includes(Number(found.error.status))
  ) {
    return (
      <Message title="This session is not open to you">
        <Anchor href="/">Sign in</Anchor>, or <Anchor href="/join">pair this device</Anchor>.
      </Message>
    );
  }
  return found.data ? (
    <Hologram key={id} id={id} study={found.data.study} />
  ) : (
    <Pending error={found.error} />
  );
}

function Hologram({ id, study }: { id: string; study: string | null }) {
  const [session] = useState(() => new Session());
  const snapshot = useSyncExternalStore(session.subscribe, () => session.snapshot);
  const canvas = useRef<HTMLCanvasElement>(null);
  const stage = useRef<{ world: World; desk: Desk; headset?: Headset }>(undefined);
  const mode = useQuery({
    queryKey: ["immersive"],
    queryFn: async () => (await immersiveMode()) ?? null,
  }).data;
  const isMember = useQuery({
    queryKey: ["member"],
    queryFn: async () => (await api.GET("/api/me/")).response.ok,
    staleTime: Infinity,
  }).data;

  useEffect(() => {
    const world = new World(canvas.current as HTMLCanvasElement, session);
    const current: typeof stage.current = (stage.current = { world, desk: new Desk(world) });
    world.renderer.setAnimationLoop((_, frame) => {
      if (frame) current.headset?.tick(frame);
      else if (!world.renderer.xr.isPresenting) current.desk.tick();
    });
    const close = session.open(id);
    return () => {
      close();
      current.headset?.leave();
      current.desk.dispose();
      world.dispose();
    };
  }, [id, session]);

  useEffect(() => {
    if (!snapshot.listening) return;
    const speakable = () => [
      lockAction(session),
      ...(session.snapshot.locked
        ? []
        : Object.values(actionsFor(session, stage.current?.headset)).flat(2)),
    ];
    return listen(speakable, () => {
      session.set({ listening: false });
      session.notify("Voice commands have stopped. Is the microphone allowed?");
    });
  }, [session, snapshot.listening]);

  async function enter(mode: XRSessionMode) {
    const current = stage.current;
    if (!current) return;
    current.headset = await Headset.enter(current.world, mode, () => {
      current.headset = undefined;
      current.desk.resume();
    });
  }

  async function toggleVoice() {
    if (snapshot.listening || (await hasVoice())) session.set({ listening: !snapshot.listening });
    else session.notify("This browser cannot recognise English on the device itself.");
  }

  const { state } = snapshot;
  const status = statusOf(snapshot);
  return (
    <main
      className={layout.page}
      style={{ "--app-shell-header-height": "0px" } as React.CSSProperties}
    >
      <div style={{ position: "relative", background: "black" }}>
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label="The scan in 3D. Drag to turn, scroll to zoom."
          style={{
            position: "absolute",
            background: "black",
            width: "100%",
            height: "100%",
            cursor: snapshot.marking ? "crosshair" : "grab",
          }}
        />
        {status && (
          <Alert
            role="status"
            variant="filled"
            color={snapshot.stalled ? "red.9" : "dark.5"}
            pos="absolute"
            m="md"
            p="xs"
          >
            {status}
          </Alert>
        )}
        <Text pos="absolute" bottom={8} left={12} size="xs" c="dimmed" data-stream>
          {snapshot.stream}
        </Text>
      </div>
      <aside className={layout.panel}>
        <section>
          <Anchor
            component={Link}
            size="sm"
            to={isMember ? (study ? `/studies/${study}` : "/") : "/join"}
          >
            ← {isMember ? (study ? "Slices" : "Worklist") : "Sessions"}
          </Anchor>
          <Title order={1} size="h4" c="white">
            {state?.subject?.patient ?? "3D session"}
          </Title>
          <div>
            {state?.subject?.lines.map((line) => (
              <Text key={line} size="sm">
                {line}
              </Text>
            ))}
            {state?.subject?.notes.map((note) => (
              <Text key={note} size="xs" c="yellow.3" mt={4}>
                {note}
              </Text>
            ))}
          </div>
          {mode && (
            <Button size="lg" onClick={() => enter(mode).catch(complain)}>
              {mode === "immersive-ar" ? "Show in the room" : "Enter VR"}
            </Button>
          )}
        </section>
        <section>
          <Controls session={session} snapshot={snapshot} />
        </section>
        <section aria-label="In this session">
          <h2 className="section-title">In this session</h2>
          {state?.members.map((member) => (
            <Group key={member.id} gap="xs">
              <Text size="sm">
                {member.name}
                {member.id === state.you && " (you)"}
              </Text>
              {member.id === state.presenter && (
                <Badge size="sm" variant="light">
                  Presenter
                </Badge>
              )}
            </Group>
          ))}
          <Group gap={4}>
            {isMember && <InviteButton />}
            <ActionButton action={lockAction(session)} />
            {mayHaveVoice() && (
              <ActionButton
                action={{
                  label: "Voice",
                  pressed: snapshot.listening,
                  run: () => void toggleVoice(),
                }}
              />
            )}
          </Group>
        </section>
      </aside>
    </main>
  );
}
