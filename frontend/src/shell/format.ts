import type { Schema } from "../api/client";

export const NOTICE = "Viscera is for research and training. It is not a certified medical device.";

export function patientFacts({
  identifier,
  birth_date,
  sex,
}: Partial<Omit<Schema<"ListedPatient">, "id">>): string {
  const facts = [identifier && `ID ${identifier}`, birth_date && `born ${day(birth_date)}`, sex];
  return facts.filter(Boolean).join(" · ");
}

/** The month is spelt out, so that no reader can take it for the day. */
export function day(date: string): string {
  return new Date(date).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
}

export function moment(time: string): string {
  return new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A key such as narrow_band, as it is said. */
export function spoken(key: string): string {
  return capitalised(key.replaceAll("_", " "));
}

export function percent(share: number, digits = 1): string {
  return `${(100 * share).toFixed(digits)}%`;
}
