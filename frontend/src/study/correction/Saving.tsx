import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useState } from "react";

import { api, ApiError, body, byId } from "../../api/client";
import { refresh, useAction } from "../../api/queries";
import { Careful } from "../../shell/Dialog";
import { count } from "../../shell/format";
import { useMe } from "../../shell/me";
import { succeeded } from "../jobs";
import { sameLesion, type Series, type Version } from "../series";
import { useStore } from "../Store";
import classes from "../study.module.css";
import { useKeys } from "../toolbar/useKeys";
import { Draft } from "./Draft";
import type { Edit, Editor } from "./Editor";

interface Props {
  editor: Editor;
  series: Series;
  onShow: (version: string) => void;
}

/** The bar that shows while there are unsaved edits. */
export function Saving({ editor, series, onShow }: Props) {
  const { done, busy } = useStore(editor);
  const { unsent, problem } = useStore(editor.draft);
  const { username } = useMe();
  const [conflict, setConflict] = useState<string>();
  const { version, draft } = editor;
  const newest = series.segmentations.reduce((a, b) => (a.version > b.version ? a : b), version);

  const save = useAction(async (supersede: string | null) => {
    editor.set({ busy: true });
    try {
      await draft.flush();
      const sent = { ...byId(version.id), body: { edits: editor.edits, supersede } };
      const job = await succeeded(body(api.POST("/api/segmentations/{id}/correct/", sent)));
      draft.forget();
      await refresh();
      onShow(job.result.segmentation ?? "");
    } catch (error) {
      editor.set({ busy: false });
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      await refresh();
      setConflict(error.message);
    }
  });
  const carry = useAction(async () => {
    const onto = new Draft(newest.id, username);
    const carried = editor.edits.flatMap((edit) => renumbered(edit, version, newest));
    onto.keep([...(await onto.load()), ...carried]);
    await onto.flush();
    if (onto.state.problem) throw new Error(onto.state.problem);
    editor.undo(done.length);
    await draft.flush();
    onShow(newest.id);
  });
  useKeys(() => [{ key: "Ctrl+S", disabled: busy || !done.length, run: () => save.mutate(null) }]);
  useWindowEvent("beforeunload", (event) => problem && event.preventDefault());

  if (!done.length) return null;
  return (
    <section className={classes.unsaved} aria-label="Unsaved edits">
      <Group gap="xs" wrap="nowrap">
        <div style={{ flex: 1 }}>
          <Text size="sm" fw={500} c="white">
            {count(done.length, "unsaved edit")}
          </Text>
          <Text size="xs" c={problem ? "red.3" : "dimmed"} role="status">
            {problem ?? (unsent ? "Keeping your draft" : "Kept as your draft")}
          </Text>
        </div>
        <Careful
          size="xs"
          label="Discard"
          question="Discard your edits?"
          disabled={save.isPending}
          run={async () => editor.undo(done.length)}
        >
          The labels go back to version {version.version}.
        </Careful>
        <Button size="xs" loading={save.isPending} onClick={() => save.mutate(null)}>
          Save
        </Button>
      </Group>
      {conflict && (
        <Modal opened onClose={() => setConflict(undefined)} title="There is a newer version">
          <Stack gap="xs">
            <Text size="sm">{conflict} Nothing has been saved, and nothing is lost.</Text>
            <Button loading={carry.isPending} onClick={() => carry.mutate()}>
              See my edits on version {newest.version}
            </Button>
            <Button
              variant="default"
              loading={save.isPending}
              onClick={() => save.mutate(newest.id)}
            >
              Save mine without version {newest.version}'s changes
            </Button>
          </Stack>
        </Modal>
      )}
    </section>
  );
}

/** Each version numbers its own lesions. A verdict on one that is gone is dropped. */
function renumbered(edit: Edit, from: Version, onto: Version): Edit[] {
  if (!edit.lesion) return [edit];
  const lesion = sameLesion(edit.lesion, from, onto);
  return lesion ? [{ ...edit, lesion }] : [];
}
