import {
  Anchor,
  Button,
  Kbd,
  Modal,
  Stack,
  Text,
  TextInput,
  Title,
  UnstyledButton,
} from "@mantine/core";
import { useElementSize, useWindowEvent } from "@mantine/hooks";
import { useState, useSyncExternalStore } from "react";
import { Link } from "react-router";

import { Tags } from "../../datasets/Tags";
import tiles from "../../datasets/tiles.module.css";
import { Message, Pending } from "../../shell/Failure";
import { Form } from "../../shell/Form";
import { count, spoken } from "../../shell/format";
import { useMe } from "../../shell/me";
import { useCampaign, type Campaign } from "../useCampaign";
import classes from "./annotating.module.css";
import { Desk, type Frame, type Mark } from "./Desk";
import { RangeForm } from "./RangeForm";

const TAG_KEYS = "123456789qwetyiopsdf";

export function Component() {
  const { data: campaign, error } = useCampaign();
  return campaign ? (
    <Annotating key={campaign.id} campaign={campaign} />
  ) : (
    <Pending error={error} />
  );
}

function Annotating({ campaign }: { campaign: Campaign }) {
  const { username } = useMe();
  const [desk] = useState(() => new Desk(campaign.id, `${campaign.id} ${username}`));
  const view = useSyncExternalStore(desk.subscribe, () => desk.view);
  const [single, setSingle] = useState(false);
  const [dialog, setDialog] = useState<"unsure" | "range">();
  const { ref, width, height } = useElementSize();
  const {
    cursor,
    pages: [page = []],
  } = view;
  const frame = page[cursor];
  const columns = single ? 1 : bestColumns(page.length, width, height);
  const tags = campaign.tags ?? [];

  function confirm() {
    if (!single || cursor === page.length - 1) return desk.confirmPage();
    desk.mark(() => ({}));
    desk.point(cursor + 1);
  }

  const commands = [
    {
      key: "0",
      label: "Keep",
      run: () => desk.mark(() => ({ tags: [], unsure: false, comment: "" })),
    },
    { key: "u", label: "Unsure…", run: () => setDialog("unsure"), off: !frame },
    {
      key: "r",
      label: "Range of this video…",
      run: () => setDialog("range"),
      off: typeof frame?.time_s !== "number",
    },
    {
      key: "a",
      label: "Select all",
      run: () => (desk.point(0), desk.point(page.length, true)),
      off: single,
    },
    {
      key: "g",
      label: single ? "Grid" : "Frame by frame",
      run: () => (setSingle(!single), desk.point(cursor)),
    },
    { key: "z", label: "Undo", run: () => desk.undo(), off: !view.canUndo },
  ];

  useWindowEvent("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (dialog || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
    const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
    const tag = tags[[...TAG_KEYS].indexOf(key)];
    const command = commands.find((each) => each.key === key && !each.off);
    // Enter is left to whatever control has the focus, and a held key confirms only once.
    const confirms = key === "enter" && !(event.target as Element).closest("a, button");
    if (step) desk.point(cursor + step, event.shiftKey && !single);
    else if (tag) desk.toggle(tag.name);
    else if (command) command.run();
    else if (!confirms) return;
    else if (!event.repeat) confirm();
    event.preventDefault();
  });

  const close = () => setDialog(undefined);
  const keepFocus = (event: { preventDefault(): void }) => event.preventDefault();
  return (
    <div className={classes.page}>
      <div
        ref={ref}
        {...(frame && { role: "listbox", "aria-label": "Frames", "aria-multiselectable": true })}
        className={classes.frames}
        style={{ gridTemplateColumns: `repeat(${columns}, 1fr)` }}
      >
        {(single && frame ? [frame] : page).map((each) => (
          <Tile
            key={each.id}
            frame={each}
            large={single}
            mark={view.marks[each.id]}
            selected={!single && view.selected.includes(each)}
            onPoint={(extend) => desk.point(page.indexOf(each), extend)}
            onHover={() =>
              view.selected.length === 1 && each !== frame && desk.point(page.indexOf(each))
            }
            onOpen={() => setSingle(!single)}
          />
        ))}
        {!frame &&
          (view.problem ? (
            <Message title="No frames to show">{view.problem}</Message>
          ) : view.exhausted ? (
            <Message title="Nothing is left for you">
              Every frame has been answered, or is in someone else's hands. Thank you.
            </Message>
          ) : (
            <Pending />
          ))}
      </div>
      <Stack component="aside" gap={2} className={classes.side} onMouseDown={keepFocus}>
        <Anchor component={Link} to="/campaigns" size="xs">
          Campaigns
        </Anchor>
        <Title order={1} size="h5">
          {campaign.name}
        </Title>
        <Text
          size="xs"
          c={view.unsent && view.problem ? "orange.3" : "dimmed"}
          role="status"
          mb="xs"
        >
          {count(view.answered, "frame")} answered.{" "}
          {!view.unsent
            ? "All saved."
            : view.problem
              ? `${view.problem} ${count(view.unsent, "answer")} will be sent later, even after a reload.`
              : "Saving…"}
        </Text>
        {tags.map(({ name, instructions }, at) => (
          <UnstyledButton
            key={name}
            className={classes.command}
            aria-pressed={Boolean(frame && desk.markOf(frame).tags.includes(name))}
            onClick={() => desk.toggle(name)}
          >
            <Kbd>{TAG_KEYS[at]}</Kbd>
            <span>
              {spoken(name)}
              <small>{instructions}</small>
            </span>
          </UnstyledButton>
        ))}
        {commands.map(({ key, label, run, off }) => (
          <UnstyledButton key={key} className={classes.command} disabled={off} onClick={run}>
            <Kbd>{key}</Kbd>
            {label}
          </UnstyledButton>
        ))}
        <Button mt="xs" mih={36} pos="sticky" bottom={0} disabled={!frame} onClick={confirm}>
          {single ? `Confirm frame ${cursor + 1} of ${page.length}` : "Confirm page"} ⏎
        </Button>
        <Text size="xs" c="dimmed" mt={4}>
          Point with the mouse or the arrows, and select with Shift. Dashed tags are the model's:
          confirming makes them yours. A frame with no tag is kept.
        </Text>
      </Stack>
      {dialog === "unsure" && frame && (
        <Modal opened onClose={close} title="Leave it to the campaign's owner" returnFocus={false}>
          <Form
            verb="Mark as unsure"
            submit={async ({ comment }: { comment: string }) => {
              desk.mark(() => ({ unsure: true, comment }));
              close();
            }}
          >
            <TextInput
              name="comment"
              label="Comment"
              maxLength={1000}
              defaultValue={desk.markOf(frame).comment}
              data-autofocus
            />
          </Form>
        </Modal>
      )}
      {dialog === "range" && frame && (
        <Modal
          opened
          onClose={close}
          title="One answer for a range of this video"
          size="xl"
          returnFocus={false}
        >
          <RangeForm campaign={campaign} frame={frame} desk={desk} onDone={close} />
        </Modal>
      )}
    </div>
  );
}

/** As many as make the frames largest. */
function bestColumns(frames: number, width: number, height: number): number {
  const side = (columns: number) => Math.min(width / columns, height / Math.ceil(frames / columns));
  return Array.from({ length: frames }, (_, at) => at + 1).reduce(
    (best, each) => (side(each) > side(best) ? each : best),
    1,
  );
}

interface TileProps {
  frame: Frame;
  mark?: Mark;
  large: boolean;
  selected: boolean;
  onPoint: (extend: boolean) => void;
  onHover: () => void;
  onOpen: () => void;
}

function Tile({ frame, mark, large, selected, onPoint, onHover, onOpen }: TileProps) {
  const own = mark && [...mark.tags, ...(mark.unsure ? ["unsure"] : [])];
  return (
    <div
      role="option"
      aria-selected={selected}
      className={`${tiles.tile} ${classes.frame}`}
      onClick={(event) => onPoint(event.shiftKey)}
      onDoubleClick={onOpen}
      onMouseMove={(event) => !event.shiftKey && (event.movementX || event.movementY) && onHover()}
    >
      <img
        src={large ? frame.picture_url : frame.thumbnail_url}
        alt={`Frame ${frame.id}`}
        draggable={false}
      />
      {(large || frame.duplicate) && (
        <small>
          {large && `Sharpness ${frame.sharpness.toFixed(0)} `}
          {frame.duplicate && "≈ duplicate"}
        </small>
      )}
      {own ? (
        <Tags person={own.length ? own : ["keep"]} />
      ) : (
        <Tags model={frame.model_suggests ?? []} />
      )}
    </div>
  );
}
