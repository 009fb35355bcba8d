"""A draft is what a lab makes of a user's file, before anything is changed. The page lets it be corrected."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

lazy from model.tables import Table
lazy from model.tables.table import IS_TOTAL, TABLE_OPTIONS

type AnyTable = Table | None  # as a field's plain annotation, it would import pandas before the first screen
Options = Mapping[str, Any]  # the keywords of `lab.open`
Progress = Callable[[float], object]  # is called with the share of the file that has been read
NONE = "(none)"
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Space", "|": "Bar"}
HEADER_ROWS = 10  # how many are offered as the header


class Menu(NamedTuple):
    """One choice about how a file is read, for the preview to show."""

    label: str
    choices: Mapping[str, Options]  # the options that each entry sets, by the entry's words
    chosen: str = ""  # empty while it is an open question
    changes_columns: bool = False  # if so, the other menus start afresh when this one is used
    stays: bool = False  # if so, it stays on show once answered, even if the next draft does not offer it


class UserFile:
    """A file's bytes, with the table that was last read from them."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._last: tuple[Options, Table] | None = None

    def table(self, options: Options, progress: Progress) -> Table:
        """The file as a table. It is read again only if the options have changed."""
        last_options, table = self._last or (None, None)
        if table is None or last_options != options:
            table = Table.read(self.content, **{"progress": progress, **options})
            self._last = options, table  # in one assignment, since two readings can overlap on threads
        return table


@dataclass
class Draft:
    """One reading of a file. A lab's interpreter fills it in as far as it gets, so a fault is shown in context."""

    file: UserFile
    options: dict[str, Any]  # the interpreter takes out those that it has used
    progress: Progress = lambda share: None
    menus: list[Menu] = field(default_factory=list)
    table: AnyTable = None
    roles: dict[str, str] = field(default_factory=dict)  # by column
    left_out: Mapping[Any, str] = field(default_factory=dict)  # by row: why
    summary: str = ""
    is_guess: bool = False  # whether a person should look before it is opened
    apply: Callable[[], None] = lambda: None  # makes the edit in the lab

    def read_table(self) -> Table:
        """Read the file as a table, and offer the menus that can correct its layout."""
        chosen = {name: self.options.pop(name) for name in TABLE_OPTIONS if name in self.options}
        table = self.file.table(chosen, self.progress)
        self.table = table
        self.left_out = table.left_out
        self.is_guess |= table.header is None or len(table.sheets) > 1 or bool(table.doubts)
        self.menus += _layout_menus(table, chosen)
        return table

    def offer_columns(self, label: str, option: str, chosen: list[str], optional: bool = False) -> None:
        """A menu of the table's columns for one role, which the `chosen` ones play now."""
        assert self.table is not None
        choices: dict[str, Options] = {NONE: {option: False}} if optional else {}
        choices |= {name: {option: name} for name in self.table.frame}
        if len(chosen) > 1:
            choices[" and ".join(chosen)] = {option: chosen}
        self.menus.append(Menu(label, choices, " and ".join(chosen) or (NONE if optional else "")))
        self.roles |= dict.fromkeys(chosen, label)


Interpreter = Callable[[Draft], None]  # fills a draft in, perhaps on a thread, and raises a ValueError if it is stuck


def cause_of(error: ValueError) -> str:
    """An error's words for the page, without the advice that a reader's `Doubt` adds for users of Python."""
    return getattr(error, "cause", str(error))


def counted(count: int, thing: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def _layout_menus(table: Table, chosen: Options) -> list[Menu]:
    """Menus for the header and, where they are in question, the sheet, the separator and rows of totals."""
    menus = []
    if len(table.sheets) > 1:
        sheets = {name: {"sheet": name} for name in table.sheets}
        menus.append(Menu("Sheet", sheets, str(table.sheet), changes_columns=True))

    if table.style.separator in SEPARATORS and ("separator" in chosen or len(table.frame.columns) == 1):
        separators = {words: {"separator": mark} for mark, words in SEPARATORS.items()}
        menus.append(Menu("Separator", separators, SEPARATORS[table.style.separator], changes_columns=True))

    numbers = sorted({*range(1, HEADER_ROWS + 1), table.header or 1})
    headers = {NONE: {"header": False}} | {f"Row {number}": {"header": number} for number in numbers}
    chosen_header = f"Row {table.header}" if table.header else NONE
    menus.append(Menu("Header", headers, chosen_header, changes_columns=True))

    if "totals" in chosen or IS_TOTAL in table.left_out.values():
        totals: dict[str, Options] = {"Left out": {"totals": None}, "Kept as data": {"totals": False}}
        menus.append(Menu("Totals", totals, "Kept as data" if chosen.get("totals") is False else "Left out"))
    return menus
