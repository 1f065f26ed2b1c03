"""A first model for a table that nobody has described yet."""

from regcore.design.spec import Spec
from regcore.tables import Table
from regcore.tables.profile import ColumnProfile, profile

_MOST_LEVELS = 30
_MOST_COEFFICIENTS = 200


def guess_spec(table: Table) -> Spec:
    """The target is the last numeric or two-class column that is not an ID, year or date.

    The features are the other columns, without IDs, postal codes, text with very many values and columns
    that are mostly empty, and no more of them than the rows can support.
    """
    columns = list(profile(table).values())
    usable = [column for column in columns if _is_usable(column)]
    # With nothing sensible left, take the columns as they come: the fit then says what is wrong with them.
    target = _target_among(usable if len(usable) > 1 else columns)

    features: list[str] = []
    room = min(len(table.frame) // 2, _MOST_COEFFICIENTS)
    for column in usable if len(usable) > 1 else columns[:2]:
        coefficients = column.distinct - 1 if column.kind == "category" else 1
        if column is not target and (coefficients <= room or not features):
            features.append(column.name)
            room -= coefficients
    return Spec(target.name, tuple(features))


def _is_usable(column: ColumnProfile) -> bool:
    if column.is_constant or column.is_id or 2 * column.missing > len(column.values):
        return False
    if column.is_postal_code:
        return False
    return column.kind != "category" or column.distinct <= _MOST_LEVELS


def _target_among(columns: list[ColumnProfile]) -> ColumnProfile:
    candidates = [c for c in columns if c.kind in ("number", "yes-no") and not (c.is_id or c.is_year)]
    return (candidates or columns)[-1]
