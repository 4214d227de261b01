/** Answers on their way to the server. They wait in the browser's storage until it has them. */
import { api, ApiError, body, byId, type Schema } from "../../api/client";

type Answer = Schema<"AnswerRequest">;
export type Given = Pick<Answer, "frame" | "tags"> & Partial<Answer>;
const AT_ONCE = 1000;
const RETRY_MS = 2000;

export function stored<Value>(key: string, otherwise: Value): Value {
  return (JSON.parse(localStorage.getItem(key) ?? "null") as Value | null) ?? otherwise;
}

export class Outbox {
  problem = "";
  private sending?: Promise<void>;
  private retry?: number;

  constructor(
    private readonly campaign: string,
    private readonly key: string,
    private readonly changed: () => void,
  ) {}

  get waiting(): Answer[] {
    return stored(this.key, []);
  }

  add(answers: Given[]): void {
    // By the clock, so that the order holds across devices, and never backwards on this one.
    const sequence = Math.max(Date.now(), stored("last answer", 0) + 1);
    localStorage.setItem("last answer", `${sequence}`);
    this.keep([
      ...this.waiting,
      ...answers.map((answer) => ({ unsure: false, comment: "", seconds: 0, ...answer, sequence })),
    ]);
    void this.flush();
  }

  flush(): Promise<void> {
    return (this.sending ??= this.send().finally(() => (this.sending = undefined)));
  }

  stop(): void {
    clearTimeout(this.retry);
  }

  private async send() {
    this.stop();
    try {
      while (this.waiting.length) {
        const answers = this.waiting.slice(0, AT_ONCE);
        await body(
          api.POST("/api/campaigns/{id}/answers/", { ...byId(this.campaign), body: { answers } }),
        );
        const sent = new Set(answers.map(({ frame, sequence }) => `${frame} ${sequence}`));
        this.problem = "";
        this.keep(this.waiting.filter(({ frame, sequence }) => !sent.has(`${frame} ${sequence}`)));
      }
    } catch (error) {
      this.problem = (error as ApiError).message;
      this.retry = window.setTimeout(() => void this.flush(), RETRY_MS);
      this.changed();
    }
  }

  private keep(answers: Answer[]) {
    if (answers.length) localStorage.setItem(this.key, JSON.stringify(answers));
    else localStorage.removeItem(this.key);
    this.changed();
  }
}
