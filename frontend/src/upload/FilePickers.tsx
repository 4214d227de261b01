import { Button, Center, Overlay, Title } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconFolder, IconUpload } from "@tabler/icons-react";
import { fromEvent, type FileWithPath } from "file-selector";
import { useRef, useState } from "react";

import { complain } from "../api/queries";

/** Buttons for files and for a folder. While they are shown, the whole window takes drops. */
export function FilePickers({ onFiles }: { onFiles: (files: FileWithPath[]) => void }) {
  const [depth, setDepth] = useState(0);
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);

  async function take(event: Event) {
    const chosen = (await fromEvent(event)) as FileWithPath[];
    if (event.target instanceof HTMLInputElement && event.target.type === "file")
      event.target.value = "";
    if (chosen.length) onFiles(chosen);
    else complain(new Error("That holds no files."));
  }

  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  useWindowEvent("dragenter", (event) => hasFiles(event) && setDepth((now) => now + 1));
  useWindowEvent("dragleave", () => setDepth((now) => Math.max(now - 1, 0)));
  useWindowEvent("dragover", (event) => event.preventDefault());
  useWindowEvent("drop", (event) => {
    event.preventDefault();
    setDepth(0);
    if (hasFiles(event)) take(event).catch(complain);
  });

  const picker = { type: "file", hidden: true, multiple: true };
  const onChange = ({ nativeEvent }: { nativeEvent: Event }) =>
    void take(nativeEvent).catch(complain);
  return (
    <>
      <input ref={files} aria-label="Files to upload" onChange={onChange} {...picker} />
      <input
        ref={folder}
        aria-label="Folder to upload"
        onChange={onChange}
        {...picker}
        {...{ webkitdirectory: "" }}
      />
      <Button
        variant="default"
        leftSection={<IconFolder size={16} />}
        onClick={() => folder.current?.click()}
      >
        Upload folder
      </Button>
      <Button leftSection={<IconUpload size={16} />} onClick={() => files.current?.click()}>
        Upload files
      </Button>
      {depth > 0 && (
        <Overlay fixed backgroundOpacity={0.85} style={{ pointerEvents: "none" }}>
          <Center m="xl" h="calc(100% - 4rem)" bd="2px dashed accent.5" bdrs="lg">
            <Title order={2}>Drop files, a folder or a zip</Title>
          </Center>
        </Overlay>
      )}
    </>
  );
}
