"""CSV tables, in as spreadsheets save them and out so that spreadsheets keep text as text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from inference.refusal import Refusal

Row = dict[str, str]
FORMULA = re.compile(r"'*\s*[=+\-@]")
TRUTHS = {
    **dict.fromkeys(["true", "yes", "y", "1", "1.0", "x"], True),
    **dict.fromkeys(["false", "no", "n", "0", "0.0"], False),
}


def read_table(path: Path, required: Sequence[str], name: str = "") -> list[Row]:
    """The rows below the header, which is the first row to name every `required` column."""
    name = name or path.name
    try:
        text = path.read_text("utf-8-sig")
        for delimiter in ",;\t":
            lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for cells in lines:
                header = [as_key(cell).replace("labeled", "labelled") for cell in cells]
                if set(required) <= set(header):
                    named = [column for column in header if column]
                    if twice := [column for column in named if named.count(column) > 1]:
                        raise Refusal(f'{name} has two columns called "{twice[0]}". Keep one.')
                    return [_row(header, cells) for cells in lines if "".join(cells).strip()]
    except (UnicodeDecodeError, csv.Error) as error:
        raise Refusal(f'{name} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    columns = " and ".join(f'"{column}"' for column in required)
    raise Refusal(f"{name} needs a header row with {columns}.")


def keyed(rows: Iterable[Row], column: str, name: str) -> dict[str, Row]:
    found: dict[str, Row] = {}
    for row in rows:
        if found.setdefault(row[column], row) != row:
            raise Refusal(f"{name} has two different rows for {row[column]}. Keep one.")
    return found


def as_key(text: str) -> str:
    """ "Narrow-band" and "narrow band" are both narrow_band."""
    return re.sub(r"[\s\-]+", "_", text.strip().casefold())


def as_truth(text: str, place: str) -> bool:
    if (truth := TRUTHS.get(text.casefold())) is None:
        raise Refusal(f'{place} is "{text}". Write true or false.')
    return truth


def table_text(rows: Sequence[Mapping[str, object]]) -> str:
    text, columns = io.StringIO(), list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def write_table(rows: Sequence[Mapping[str, object]], path: Path) -> None:
    path.write_text(table_text(rows), "utf-8", newline="")


def _cell(value: object) -> object:
    """An apostrophe stops a spreadsheet from running text as a formula. `_row` takes it off."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _row(header: list[str], cells: list[str]) -> Row:
    values = dict(zip(header, (cell.strip() for cell in cells), strict=False))
    texts = ((column, values.get(column, "")) for column in header if column)
    return {key: text.removeprefix("'") if FORMULA.match(text) else text for key, text in texts}
