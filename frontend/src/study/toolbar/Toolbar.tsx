import { ActionIcon, Button, Divider, NativeSelect, Tooltip } from "@mantine/core";
import { IconKeyboard } from "@tabler/icons-react";
import { useState } from "react";

import type { Schema } from "../../api/client";
import type { Room } from "../Room";
import { useStore } from "../Store";
import classes from "../viewer/viewer.module.css";
import { commandsFor, SWITCHES, type Command } from "./commands";
import { Compare } from "./Compare";
import { Shortcuts } from "./Shortcuts";
import { ToolOptions } from "./ToolOptions";
import { useKeys } from "./useKeys";

const SLABS_MM = [5, 10, 20, 40, 80];

export function Toolbar({ room, study }: { room: Room; study: Schema<"Study"> }) {
  const { slab, slabMm } = useStore(room.stage, "tool", "slabMm", ...SWITCHES);
  useStore(useStore(room).editor);
  useStore(room.scan, "presets", "window");
  const [helping, setHelping] = useState(false);
  const help = { label: "Shortcuts", key: "?", Icon: IconKeyboard, run: () => setHelping(true) };
  const commands = commandsFor(room);
  useKeys(() => [...Object.values(commandsFor(room)).flat(), help]);
  const gap = <Divider orientation="vertical" m={6} />;
  return (
    <>
      <div className={classes.tools} role="toolbar" aria-label="Viewer">
        <Buttons commands={commands.Look} />
        {gap}
        <Buttons commands={commands.Show} />
        {slab && (
          <NativeSelect
            size="xs"
            aria-label="Slab thickness"
            value={slabMm}
            data={SLABS_MM.map((mm) => ({ value: `${mm}`, label: `${mm} mm` }))}
            onChange={(event) => room.stage.set({ slabMm: Number(event.target.value) })}
          />
        )}
        {gap}
        {commands.Windows.map(({ label, key, pressed, run }) => (
          <Tooltip key={key} label={`Window preset (${key})`}>
            <Button size="compact-sm" fw={500} visibleFrom="lg" {...look(pressed)} onClick={run}>
              {label}
            </Button>
          </Tooltip>
        ))}
        <NativeSelect
          size="xs"
          hiddenFrom="lg"
          aria-label="Window preset"
          value={commands.Windows.find(({ pressed }) => pressed)?.label ?? "Custom"}
          data={[
            ...commands.Windows.map(({ label }) => label),
            { value: "Custom", label: "Custom", disabled: true },
          ]}
          onChange={({ target }) => commands.Windows[target.selectedIndex]?.run()}
        />
        <Compare room={room} study={study} />
        <Buttons commands={[help]} />
      </div>
      <div className={classes.tools} role="toolbar" aria-label="Tools">
        <Buttons commands={commands.Measure} />
        {gap}
        <Buttons commands={commands.Correct} />
        {gap}
        <div className={classes.options}>
          <ToolOptions room={room} />
        </div>
      </div>
      {helping && <Shortcuts commands={commands} onClose={() => setHelping(false)} />}
    </>
  );
}

const look = (pressed?: boolean) => ({
  variant: pressed ? "light" : "subtle",
  color: pressed ? "accent" : "gray",
  "aria-pressed": pressed,
});

function Buttons({ commands }: { commands: Command[] }) {
  return commands.map(
    ({ label, key, Icon, pressed, disabled, run }) =>
      Icon && (
        <Tooltip key={key} label={`${label} (${key})`}>
          <ActionIcon
            size={30}
            {...look(pressed)}
            bg={disabled ? "none" : undefined}
            aria-label={label}
            disabled={disabled}
            onClick={run}
          >
            <Icon size={19} stroke={1.6} />
          </ActionIcon>
        </Tooltip>
      ),
  );
}
