import type { Schema } from "../api/client";

export type Direction = "inlets" | "destinations";
export type Route = Schema<"Inlet"> | Schema<"Destination">;

interface Field {
  name: "path" | "ae_title" | "address" | "host" | "port" | "email" | "quiet_s";
  label: string;
  description?: string;
  type?: string;
  initial?: number;
}

const path: Field = { name: "path", label: "Folder", description: "Its whole path on the server" };
const aeTitle: Field = { name: "ae_title", label: "Its AE title" };
const quiet: Field = {
  name: "quiet_s",
  label: "Seconds of quiet",
  description: "A study counts as whole once it has not grown for this long",
  type: "number",
  initial: 30,
};

export const KINDS: Record<Direction, Record<string, { title: string; fields: Field[] }>> = {
  inlets: {
    folder: { title: "Watch folder", fields: [path, quiet] },
    dicom: {
      title: "DICOM sender",
      fields: [aeTitle, { name: "address", label: "Its IP address" }, quiet],
    },
  },
  destinations: {
    dicom: {
      title: "DICOM archive",
      fields: [
        aeTitle,
        { name: "host", label: "Host" },
        { name: "port", label: "Port", type: "number", initial: 104 },
      ],
    },
    folder: { title: "Output folder", fields: [path] },
    email: {
      title: "Email",
      fields: [
        {
          name: "email",
          label: "Address",
          description: "It gets a link, and no patient data",
          type: "email",
        },
      ],
    },
  },
};

export function valueOf(route: Partial<Route>, field: Field) {
  return (route as Record<string, string | number | undefined>)[field.name] ?? field.initial;
}
