import { MultiSelect } from "@mantine/core";

import { lacking, useVersionOptions } from "../datasets/queries";
import { capitalised } from "../shell/format";

export type Chosen = Record<string, string[]>;

interface Props {
  wanted: Record<string, string[]>;
  team: number;
  value: Chosen;
  onChange: (chosen: Chosen) => void;
}

/** Dataset versions for each of a task's inputs. */
export function Inputs({ wanted, ...props }: Props) {
  return Object.entries(wanted).map(([name, kinds]) => (
    <Input key={name} name={name} kinds={kinds} {...props} />
  ));
}

function Input({
  name,
  kinds,
  team,
  value,
  onChange,
}: Omit<Props, "wanted"> & { name: string; kinds: string[] }) {
  const options = useVersionOptions(kinds, team);
  return (
    <MultiSelect
      label={capitalised(name)}
      placeholder={
        value[name]?.length ? "" : options.length ? "Choose a dataset version" : lacking(kinds)
      }
      data={options}
      flex={1}
      hidePickedOptions
      value={value[name] ?? []}
      onChange={(ids) => onChange({ ...value, [name]: ids })}
    />
  );
}
