import { IconSparkles } from "@tabler/icons-react";

import { spoken } from "../shell/format";
import classes from "./tiles.module.css";

/** People's tags are solid. A model's are dashed and marked, so the two are never confused. */
export function Tags({
  person = [],
  model = [],
}: {
  person?: readonly string[];
  model?: readonly string[];
}) {
  return (
    <span className={classes.tags}>
      {person.map((tag) => (
        <span key={tag} data-by="person" data-tag={tag}>
          {spoken(tag)}
        </span>
      ))}
      {model.map((tag) => (
        <span key={tag} data-by="model" title="The model's suggestion">
          <IconSparkles size={11} aria-label="Model:" /> {spoken(tag)}
        </span>
      ))}
    </span>
  );
}
