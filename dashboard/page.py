"""The served page: a header that switches between the labs, opens files, and follows links."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.drafts import cause_of
from dashboard.keeper import Keeper
from dashboard.labs import LABS
from dashboard.opening import Opening
from dashboard.runtime.refresher import Refresher
from dashboard.runtime.turns import importer, turn
from dashboard.saving import links, scenes
from dashboard.saving.storage import Storage
from dashboard.sharing import sharing_dialog
from dashboard.ui import compat
from dashboard.ui.components.browser import Browser
from dashboard.ui.components.pulse import page_pulse
from dashboard.ui.components.upload import Upload
from dashboard.ui.controls import button
from dashboard.ui.hiding import hiding
from dashboard.ui.layout import Notice, box, row
from dashboard.ui.palette import ACCENT

TITLES = {kind: entry.tab for kind, entry in LABS.items() if entry.tab}
SETTLING = 0.15  # seconds without a change, after which the storage and the address follow
SENTENCE_CASE = {"button": {"textTransform": "none"}}
HEADER = {
    "height": "100dvh",  # with 100vh, a phone's toolbar would cover the player
    "& .MuiToolbar-root": {"minHeight": "48px"},
    "& .title": {"fontSize": "22px"},
    "@media (max-width: 1000px)": {"& .title": {"display": "none"}},
    "@media (max-width: 760px)": {"& .MuiToolbar-root": {"minHeight": "84px", "px": 0.5}},  # the header takes two rows
    "& .header": {"color": "white", "backgroundColor": "#1f2a4d", "backgroundImage": "none", "boxShadow": "none"},
}
TABS = {
    "& button": {
        "color": "#c5cdea",
        "border": 0,
        "px": {"xs": 0.6, "sm": 1, "md": 2},
        "py": 0.5,
        "fontSize": {"xs": "13px", "sm": "16px"},
        "whiteSpace": "nowrap",
    },
    "&& button.Mui-selected": {"color": "white !important", "backgroundColor": "#ffffff2b !important"},
}
ACTION = {
    "variant": "text",
    "size": "small",
    "margin": (4, 4),
    "sx": {"color": "white", "fontSize": "15px", "whiteSpace": "nowrap"},
}


def page() -> pmui.Page:
    """A new page, for one visitor."""
    return Page().frame


def _argument(name: str) -> str:
    """The value of `name` in the address's query, in lower case. It is empty if there is none."""
    return pn.state.session_args.get(name, [b""])[0].decode(errors="replace").strip().lower()


class Page:
    """One visitor's header, banner and labs, all in `frame`. Each lab keeps its state while another is shown."""

    def __init__(self) -> None:
        asked = _argument("lab") or ("lessons" if _argument("lesson") else "")
        self._asked_lesson = _argument("lesson")
        self._asked_step = _argument("step") or "1"
        options = {title: kind for kind, title in TITLES.items()}
        look = {"size": "small", "sx": TABS, "margin": (4, 0)}
        self._tabs = pmui.RadioButtonGroup(options=options, value=asked if asked in TITLES else "reward", **look)
        self._slots = {kind: pn.Column(sizing_mode="stretch_width", margin=(4, 16, 0, 16)) for kind in TITLES}
        self._saver = Refresher(self._save)
        self._keeper = Keeper(self._follow_change, self._warn)
        self._browser = Browser(self._arrive, self._follow_link, self._keeper.warn_of_full)
        self._message = Notice()
        self._dialog = box()
        self._opening: Opening | None = None
        self._review = button("See how it was read", self._review_opening)
        dismiss = button("Dismiss", self._say)
        self._banner = row(box(self._message, flex="1 1 260px"), self._review, dismiss, padding="4px 16px 0")
        upload = Upload(self._receive, self._warn, label="Open", uploaded_label="Open", **ACTION)
        header = [self._tabs, upload, pmui.Button(label="Save or share", on_click=self._share, **ACTION)]
        compat.prompt(self._tabs).param.watch(self._switch, "value")
        self._say()
        self._header = header
        self._hidden: list[str] = []
        self._hide_as_asked()
        self._go_to_asked_lesson()
        self._show_lab()
        self.frame = pmui.Page(
            title="Warpglass",
            site_url="",
            header=[row(*header, gap="0 min(20px, 2vw)", padding_left="min(24px, 1vw)")],
            main=[self._banner, *self._slots.values(), self._dialog, self._browser, page_pulse()],
            busy_indicator=None,
            sx=HEADER,
            theme_config={
                "light": {"typography": SENTENCE_CASE, "palette": {"primary": {"main": ACCENT}}},
                "dark": {"typography": SENTENCE_CASE, "palette": {"primary": {"main": "#8fa9f5"}}},
            },
        )
        compat.ignore_busy_state(self.frame)

    @property
    def _lessons(self) -> Any:
        return self._keeper.lab("lessons")

    def _hide_as_asked(self) -> None:
        with self._reporting():
            hidden = _argument("hide").replace(",", " ").split()
            for slot in self._slots.values():
                slot.styles = hiding(hidden)
            self._hidden = hidden
            if self._tabs.value == "lessons":
                self._lessons.hide = hidden

    def _show_header(self) -> None:
        """Show the header's controls, unless the link or the lesson's step on screen hides them."""
        by_lesson = self._lessons.current.hide if self._tabs.value == "lessons" else ()
        for control in self._header:
            control.visible = "menu" not in (*self._hidden, *by_lesson)

    def _go_to_asked_lesson(self) -> None:
        with self._reporting():
            if self._asked_lesson and not self._asked_step.isdecimal():
                raise ValueError(f"A link's step must be a number, not {self._asked_step!r:.20}.")
            if self._asked_lesson:
                self._lessons.go(self._asked_lesson, int(self._asked_step))

    def _switch(self, *_events: object) -> None:
        """Show the chosen lab. One that has yet to be built waits its turn, or a class would hold the server up."""

        async def in_turn() -> None:
            await asyncio.wrap_future(importer.submit(LABS[self._tabs.value].load))
            await turn()
            self._show_lab()

        if self._slots[self._tabs.value].objects:
            self._show_lab()
        else:
            pn.state.execute(in_turn)

    def _show_lab(self) -> None:
        with pn.io.hold():
            for kind, slot in self._slots.items():
                slot.visible = kind == self._tabs.value
                if slot.visible and not slot.objects:
                    slot.append(self._keeper.view(kind))
        self._follow_change()

    def _follow_change(self) -> None:
        self._show_header()
        self._saver.request()

    def _say(self, text: str = "", warning: str = "") -> None:
        self._message.say(text, warning)
        self._review.visible = False
        self._banner.visible = bool(text or warning)

    def _show_progress(self, html: str) -> None:
        self._say()
        self._message.html = html
        self._banner.visible = bool(html)

    def _warn(self, warning: str) -> None:
        self._say(warning=warning)

    @contextmanager
    def _reporting(self, outcome: str = "") -> Iterator[None]:
        """Show a ValueError in the banner, after the words of `outcome`."""
        try:
            yield
        except ValueError as error:
            self._warn(f"{outcome}{cause_of(error)}")

    def _arrive(self, stored: dict[str, str]) -> None:
        """Called once the browser has sent what the tab has stored."""
        self._keeper.attach(Storage(stored, self._browser.store))
        self._go_to_asked_lesson()  # the link's lesson outranks the place that was stored
        self._saver.start()

    def _follow_link(self, fragment: str) -> None:
        if not fragment.startswith(links.PREFIX):
            return
        with self._reporting(), links.decoded(fragment) as link:
            saved_scenes = {saved["lab"]: saved for saved in link["scenes"]}
            for saved in saved_scenes.values():
                with self._reporting(), links.FORMAT.blaming():  # one bad scene leaves the others to open
                    self._keeper.lab(saved["lab"]).restore(saved)

    async def _save(self) -> None:
        if await self._saver.stays_fresh(SETTLING):
            await self._keeper.save()
            self._show_address()

    def _show_address(self) -> None:
        """Put the lab and its scene in the address bar, but never the user's own data: addresses get shared."""
        kind = self._tabs.value
        lab = self._keeper.lab(kind)
        query = {"lab": kind, "lesson": "", "step": ""}
        has_scene = kind in self._keeper.touched and not lab.codec.own_data(lab.scene)
        if kind == "lessons" and self._lessons.lessons[self._lessons.lesson].is_shelved:
            query |= {"lesson": self._lessons.lesson, "step": str(self._lessons.step)}
            has_scene &= self._lessons.has_work  # or else the address would keep a lecturer's earlier version
        fragment = links.fragment(lab.codec, lab.scene) if has_scene else ""
        if len(fragment) > links.LONGEST_MADE:
            fragment = ""
        self._browser.show_address(query, fragment)

    def _receive(self, filename: str, content: bytes) -> None:
        tab = self._tabs.value  # now, since another may be chosen before the file's turn comes

        async def open_file() -> None:
            await turn()
            self._say()
            if self._opening:
                self._opening.close()
            with self._reporting(f"{filename} was not opened. "):
                if scenes.is_json(content):
                    await self._open_scene(content)
                else:
                    await self._open_data(filename, content, tab)

        pn.state.execute(open_file)

    async def _open_scene(self, content: bytes) -> None:
        def decode() -> scenes.Saved:
            with scenes.FORMAT.decoded(content) as saved:
                return saved | {"lab": str(saved["lab"])}

        saved = await asyncio.to_thread(decode)
        kind = saved["lab"]
        if kind not in TITLES:
            raise ValueError(f"Its lab, {kind:.20}, has no tab here. Open it with that lab, in a notebook.")
        with scenes.FORMAT.blaming():
            self._keeper.lab(kind).restore(saved)
        self._tabs.value = kind

    async def _open_data(self, filename: str, content: bytes, tab: str) -> None:
        def on_opened(summary: str) -> None:
            self._tabs.value = kind
            self._say(summary)
            self._review.visible = opening.has_preview

        kind = "lessons" if filename.lower().endswith(".toml") else tab
        if kind == "lessons" and not filename.lower().endswith((".toml", ".txt")):
            raise ValueError("A lesson is a .toml file. Open data in the Reward lab or the Kernel lab.")
        interpret = self._keeper.lab(kind).interpreter()
        opening = Opening(filename, content, interpret, self._dialog, self._show_progress, on_opened)
        self._opening = opening
        await opening.begin()

    def _review_opening(self) -> None:
        if self._opening:
            self._opening.review()

    def _share(self, _click: object) -> None:
        lab = self._keeper.lab(self._tabs.value)
        self._dialog.objects = [sharing_dialog(lab, self._browser, self._keeper.unread)]
