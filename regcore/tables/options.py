"""What a user can say about a file, and what reading it found."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import asdict

from regcore.notices import RegcoreError, listed

ColumnType = Literal["number", "date", "category", "text"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
Separator = Literal[",", ";", "\t", "|", " "]
Encoding = Literal[
    "utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257",
    "cp1258", "cp874", "cp932", "gb18030", "cp949", "cp950", "mac-roman", "cp437", "cp850",
]  # fmt: skip
Format = Literal["text", "html", "xlsx", "xls", "ods", "parquet"]


def require_one_of(what: str, value: object, choices: Any) -> None:
    if value not in get_args(choices):
        offered = ", ".join(map(repr, get_args(choices)))
        raise RegcoreError(f"{what} must be one of {offered}, not {value!r}.")


class ReadOptions(
    Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, repr_omit_defaults=True
):
    """Overrides for read_table. Whatever is left at None is worked out from the file.

    `header_row` is the spreadsheet's number for the row of names, or 0 if there is none.
    `types` pairs column names with types; "text" keeps the cells as typed, and absent columns are ignored.
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: Separator | None = None
    decimal: DecimalMark | None = None
    encoding: Encoding | None = None
    date_order: DateOrder | None = None
    types: tuple[tuple[str, ColumnType], ...] = ()

    def __post_init__(self) -> None:
        choices = {
            "separator": Separator,
            "decimal": DecimalMark,
            "encoding": Encoding,
            "date_order": DateOrder,
        }
        for name, offered in choices.items():
            if getattr(self, name) is not None:
                require_one_of(name, getattr(self, name), offered)
        if self.header_row is not None and not (
            isinstance(self.header_row, int) and 0 <= self.header_row < 2**31
        ):
            raise RegcoreError(f"header_row must be a row number, or 0 for none, not {self.header_row!r}.")
        for _, column_type in self.types:
            require_one_of("A column's type", column_type, ColumnType)

    def replace(self, **changes: Any) -> "ReadOptions":
        """A copy with these fields changed. `types` may be given as a dict."""
        if unknown := changes.keys() - set(self.__struct_fields__):
            raise RegcoreError(f"There is no reading option called {listed(sorted(unknown))}.")
        if "types" in changes:
            changes["types"] = tuple(sorted(dict(changes["types"]).items()))
        return ReadOptions(**(asdict(self) | changes))


@dataclass(frozen=True)
class Reading:
    """How a file was read. A field that does not apply to it is None.

    `ambiguous` names the options ("decimal", "date_order") that the file itself does not settle.
    """

    format: Format
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    ambiguous: tuple[str, ...] = ()
