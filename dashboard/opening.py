"""Opens a user's data in the page: a clean file at once, and any other through a preview that can be corrected."""

import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from itertools import islice, takewhile
from typing import Any, NamedTuple

import panel as pn
import panel_material_ui as pmui

from dashboard.drafts import Draft, Interpreter, Menu, Options, UserFile, cause_of, counted
from dashboard.runtime.jobs import Interest, Job, Pause, ends_within
from dashboard.ui import controls, layout
from dashboard.ui.compat import prompt
from dashboard.ui.components.caption import Caption
from dashboard.ui.layout import Notice, box, row

SHOWN_ROWS = 6
SHOWN_COLUMNS = 30
MOST_LISTED = 100
GLANCE = 0.2  # seconds between reports of progress
QUESTIONS = {  # the label of a doubt's menu, by its option
    "dayfirst": "Date order",
    "decimal": "Decimal mark",
    "degrees": "Units",
    "episode": "Tell episodes apart",
    "position": "Positions",
    "split": "Jumps",
    "invert": "Walls",
    "header": "First row",
}
OTHER_QUESTION = "What to do"
TABLE_STYLE = """
.scroll { overflow: auto; max-height: 16em; }
table { border-collapse: collapse; white-space: nowrap; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 10px; border-bottom: 1px solid #8884; text-align: left; }
td:first-child, th:first-child { opacity: 0.65; }
small { display: block; color: var(--mui-palette-primary-main); }
"""


class Answer(NamedTuple):
    """The entry that a person chose in a menu."""

    menu: Menu
    words: str

    @property
    def options(self) -> Options:
        return self.menu.choices[self.words]


class Opening:
    """One file on its way into one lab. The preview goes in `slot`. `on_progress` gets HTML, and `on_opened` text."""

    def __init__(
        self,
        filename: str,
        content: bytes,
        interpret: Interpreter,
        slot: pn.Column,
        on_progress: Callable[[str], None],
        on_opened: Callable[[str], None],
    ) -> None:
        self._filename = filename
        self._file = UserFile(content)
        self._interpret = interpret
        self._slot = slot
        self._on_progress = on_progress
        self._on_opened = on_opened
        self._interest = Interest()
        self._draft = Draft(self._file, {})
        self._fault: ValueError | None = None
        self._answers: dict[str, Answer] = {}  # by label, oldest first
        self._applied_draft: Draft | None = None  # the last that was opened
        self._applied_answers: dict[str, Answer] = {}
        self._is_reading = False  # an answer is being tried, so the draft is not yet what the menus show
        self._is_wanted = False  # Open was clicked meanwhile

        self._notice = Notice(size=15)
        self._menus = row(gap="4px 10px")
        self._preview = Caption(14, stylesheets=[TABLE_STYLE])
        self._open_button = controls.button("Open it", self._open_when_read, "contained")
        buttons = row(self._open_button, controls.button("Cancel", self.close), gap="8px")
        self._body = box(self._notice, self._menus, self._preview, buttons, gap="10px", width="100%")
        self._dialog: pmui.Dialog | None = None

    @property
    def has_preview(self) -> bool:
        return bool(self._draft.menus or self._questions())

    async def begin(self) -> None:
        """Read the file, and open or preview it. Raises a ValueError if no choice could make it of use."""
        if not await self._read():
            return
        if self._fault and not self.has_preview:
            raise self._fault
        if self._fault or self._draft.is_guess or self._draft.left_out:
            self.review()
        else:
            self._open()

    def review(self) -> None:
        """Show the preview."""
        if self._applied_draft:  # choices that were made since, and cancelled, are forgotten
            self._draft = self._applied_draft
            self._answers = dict(self._applied_answers)
            self._fault = None
        self._is_reading = False
        self._show()
        self._dialog = controls.dialog(self._body, "How the file is read", width_option="md")
        self._slot.objects = [self._dialog]

    def close(self) -> None:
        """Stop reading, and hide the preview."""
        self._interest.withdraw()
        if self._dialog:
            self._dialog.open = False

    def _open_when_read(self) -> None:
        self._is_wanted = self._is_reading
        if not self._is_reading and not self._fault:
            self._open()

    def _open(self) -> None:
        self._draft.apply()
        self._applied_draft = self._draft
        self._applied_answers = dict(self._answers)
        self.close()
        self._on_opened(self._draft.summary)

    async def _read(self) -> bool:
        """Make a draft with the answers so far. Returns False if that was overtaken or cancelled."""
        self._interest.withdraw()
        interest = Interest()
        self._interest = interest
        options = {name: value for answer in self._answers.values() for name, value in answer.options.items()}
        draft = Draft(self._file, options)
        share_done = 0.0

        def interpret(pause: Pause) -> ValueError | None:
            def report(share: float) -> None:
                nonlocal share_done
                share_done = share
                pause()

            draft.progress = report
            try:
                self._interpret(draft)
            except ValueError as error:
                return error
            return None

        reading = asyncio.wrap_future(Job(interpret, interest).future)
        while not await ends_within(reading, GLANCE):
            if not interest.has_lapsed:
                self._report(layout.progress(f"Reading {self._filename}…", share_done))
        if interest.has_lapsed:
            return False
        self._report("")
        self._fault = reading.result()
        self._draft = draft
        return True

    def _report(self, html: str) -> None:
        if self._dialog:
            self._notice.html = html
        else:
            self._on_progress(html)

    async def _answer(self, menu: Menu, words: str) -> None:
        self._answers.pop(menu.label, None)
        if menu.changes_columns:  # the answers to the menus after it were about other columns
            earlier = {each.label for each in takewhile(lambda each: each.label != menu.label, self._draft.menus)}
            self._answers = {
                label: answer
                for label, answer in self._answers.items()
                if label in earlier and answer.menu.changes_columns
            }
        self._answers[menu.label] = Answer(menu, words)
        self._is_reading = True
        self._is_wanted = False
        if await self._read():
            self._is_reading = False
            self._show()
            if self._is_wanted:
                self._open_when_read()

    def _questions(self) -> list[Menu]:
        """Menus for the reader's doubts. Those that were answered stay, so that the answer can be changed."""
        table = self._draft.table
        doubts: list[Any] = [*(table.doubts.values() if table else ()), self._fault]
        offered = {menu.label: menu for menu in self._draft.menus}
        questions = {label: answer.menu._replace(chosen=answer.words) for label, answer in self._answers.items()}
        for doubt in doubts:
            choices: dict[str, Options] = getattr(doubt, "choices", {})
            if choices and not any(_offers_all(menu, choices.values()) for menu in offered.values()):
                label = QUESTIONS.get(doubt.option, OTHER_QUESTION)
                questions[label] = Menu(label, choices, stays=True)
        is_stuck = table is None  # so the menu that led here must stay, to lead back
        return [
            menu
            for label, menu in questions.items()
            if label not in offered and (menu.stays or (is_stuck and menu.changes_columns))
        ]

    def _show(self) -> None:
        with pn.io.hold():
            if self._fault:
                self._notice.say(warning=cause_of(self._fault))
            else:
                self._notice.say(f"{self._filename}: {self._draft.summary}")
            self._menus.objects = [self._select(menu) for menu in (*self._questions(), *self._draft.menus)]
            self._preview.html = _first_rows(self._draft) + _left_out(self._draft)
            self._open_button.disabled = self._fault is not None

    def _select(self, menu: Menu) -> pmui.Select:
        entries = list(menu.choices) if menu.chosen else ["(choose)", *menu.choices]
        shown = menu.chosen or max(entries, key=len)
        n_characters = max(len(menu.label), len(shown))
        width = min(300, max(130, 60 + 8 * n_characters))
        look = {"width": width, "error_state": not menu.chosen, **controls.MENU}
        select = pmui.Select(label=menu.label, options=entries, value=menu.chosen or entries[0], **look)

        def on_choice(event: Any) -> None:
            if event.new in menu.choices:
                pn.state.execute(partial(self._answer, menu, event.new))

        select.param.watch(on_choice, "value")
        return prompt(select)


def _offers_all(menu: Menu, choices: Iterable[Options]) -> bool:
    """Whether the menu is an open question that already has all these choices."""
    return not menu.chosen and all(options in menu.choices.values() for options in choices)


def _first_rows(draft: Draft) -> str:
    """The top of the table as HTML, with each column's role above its name."""
    if draft.table is None:
        return ""
    frame = draft.table.frame
    names = [name for at, name in enumerate(frame) if at < SHOWN_COLUMNS or name in draft.roles]
    head = "".join(f"<th><small>{escape(draft.roles.get(name, ''))}&nbsp;</small>{escape(name):.200}" for name in names)
    lines = (
        f"<tr><td>{number}{''.join(f'<td>{escape(_cell_text(cell))}' for cell in cells)}"
        for number, *cells in frame[names].head(SHOWN_ROWS).itertuples()
    )
    return f'<div class="scroll"><table><tr><th><small>&nbsp;</small>Row{head}{"".join(lines)}</table></div>'


def _cell_text(cell: Any) -> str:
    text = f"{cell:.12g}" if isinstance(cell, float) else str(cell)
    if text in ("nan", "NaT", "None", "<NA>"):
        return ""
    return text.removesuffix(" 00:00:00").removeprefix("0 days ")[:40]


def _left_out(draft: Draft) -> str:
    """The rows that were left out and why, as HTML."""
    count = len(draft.left_out)
    if not count:
        return ""
    lines = [f"Row {number}: {why}" for number, why in islice(draft.left_out.items(), MOST_LISTED)]
    if count > MOST_LISTED:
        lines.append(f"and {count - MOST_LISTED:,} more")
    listing = f'<div class="scroll" style="max-height:7em">{"<br>".join(map(escape, lines))}</div>'
    return f"<p><b>Left out: {counted(count, 'row')}</b></p>{listing}"
