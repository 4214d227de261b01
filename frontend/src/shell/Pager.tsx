import { Pagination } from "@mantine/core";

interface Props {
  count: number;
  perPage: number;
  page: number;
  onChange: (page: number) => void;
}

export function Pager({ count, perPage, page, onChange }: Props) {
  return (
    <Pagination
      total={Math.ceil(count / perPage)}
      value={page}
      onChange={onChange}
      getControlProps={(control) => ({ "aria-label": `Go to the ${control} page` })}
      hideWithOnePage
    />
  );
}
