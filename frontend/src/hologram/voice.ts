/** Voice commands, only where speech is recognised on the device: a theatre's talk stays in it. */
import type { Action } from "./actions";

interface Recogniser extends EventTarget {
  start(): void;
  abort(): void;
}

interface RecogniserClass {
  new (): Recogniser;
  available?(options: { langs: string[]; processLocally: boolean }): Promise<string>;
}

const LANGUAGE = "en-US";
const recogniserClass = () => (window as { SpeechRecognition?: RecogniserClass }).SpeechRecognition;
const plain = (text: string) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/** Whether the browser can tell. It is asked only when someone wants voice. */
export const mayHaveVoice = () => Boolean(recogniserClass()?.available);

export async function hasVoice(): Promise<boolean> {
  const answer = await recogniserClass()?.available?.({ langs: [LANGUAGE], processLocally: true });
  return answer === "available";
}

/** Runs the action whose label is said on its own. Returns a function that stops listening. */
export function listen(actions: () => Action[], onFailure: () => void): () => void {
  const recogniser = Object.assign(new (recogniserClass() as RecogniserClass)(), {
    lang: LANGUAGE,
    continuous: true,
    processLocally: true,
  });
  const stopped = new AbortController();
  const on = (type: string, handle: (event: never) => void) =>
    recogniser.addEventListener(type, handle as EventListener, stopped);
  on("result", ({ results }: { results: SpeechRecognitionResultList }) => {
    const said = plain(results[results.length - 1]?.[0]?.transcript ?? "");
    actions()
      .find(({ label }) => plain(label) === said)
      ?.run();
  });
  on("error", ({ error }: { error: string }) => error === "no-speech" || onFailure());
  on("end", () => recogniser.start());
  recogniser.start();
  return () => {
    stopped.abort();
    recogniser.abort();
  };
}
