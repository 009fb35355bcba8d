"""A draft is what a lab makes of a user's file, before anything is changed. The page lets it be corrected."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

lazy from model.tables import Table
lazy from model.tables.table import TABLE_OPTIONS

type AnyTable = Table | None  # as a field's plain annotation, it would import pandas before the first screen
Options = Mapping[str, Any]  # the keywords of `lab.open`
Progress = Callable[[float], object]  # it gets the share done
NONE = "(none)"
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Space", "|": "Bar"}
HEADER_ROWS = 10  # how many are offered as the header


class Menu(NamedTuple):
    label: str
    choices: Mapping[str, Options]  # by their words
    chosen: str = ""  # empty while it is an open question
    changes_columns: bool = False  # if so, the other menus start afresh when this one is used


class UserFile:
    """Its table is read again only when the options for that change."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._last: tuple[Options, Table] | None = None

    def table(self, options: Options, progress: Progress) -> Table:
        last = self._last
        if last is None or last[0] != options:
            last = self._last = options, Table.read(self.content, **{"progress": progress, **options})
        return last[1]


@dataclass
class Draft:
    """A lab's interpreter fills it in as far as it gets, so that a fault is shown beside what was understood."""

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
        chosen = {name: self.options.pop(name) for name in TABLE_OPTIONS if name in self.options}
        table = self.table = self.file.table(chosen, self.progress)
        self.left_out = table.left_out
        self.is_guess |= table.header is None or len(table.sheets) > 1 or bool(table.doubts)
        if len(table.sheets) > 1:
            sheets = {name: {"sheet": name} for name in table.sheets}
            self.menus.append(Menu("Sheet", sheets, str(table.sheet), changes_columns=True))
        if table.style.separator in SEPARATORS and ("separator" in chosen or len(table.frame.columns) == 1):
            separators = {words: {"separator": mark} for mark, words in SEPARATORS.items()}
            self.menus.append(Menu("Separator", separators, SEPARATORS[table.style.separator], changes_columns=True))
        numbers = sorted({*range(1, HEADER_ROWS + 1), table.header or 1})
        headers = {NONE: {"header": False}} | {f"Row {number}": {"header": number} for number in numbers}
        chosen_header = f"Row {table.header}" if table.header else NONE
        self.menus.append(Menu("Header", headers, chosen_header, changes_columns=True))
        if "totals" in chosen or any("total" in why for why in table.left_out.values()):
            totals: dict[str, Options] = {"Left out": {"totals": None}, "Kept as data": {"totals": False}}
            self.menus.append(Menu("Totals", totals, "Kept as data" if chosen.get("totals") is False else "Left out"))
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


Interpreter = Callable[[Draft], None]  # it can run on a thread, and raises a ValueError where it is stuck


def cause_of(error: ValueError) -> str:
    """For the page: without what a reader's `Doubt` adds about answering it in Python."""
    return getattr(error, "cause", str(error))


def counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"
