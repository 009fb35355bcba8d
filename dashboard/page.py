"""The served page: a header that switches between the labs, opens files, and keeps the scenes in its address."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

import dashboard
from dashboard import state as saveable
from dashboard.runtime.refresher import Refresher
from dashboard.saving import links
from dashboard.sharing import sharing_dialog
from dashboard.ui.components.browser import Browser
from dashboard.ui.components.upload import Upload
from dashboard.ui.layout import ACCENT, Notice, box, button, hiding, prompt, row

LABS = {
    "reward": ("Reward lab", "RewardLab"),
    "compare": ("Compare", "CompareLab"),
    "kernel": ("Kernel lab", "KernelLab"),
    "arm": ("Arm lab", "ArmLab"),
    "lessons": ("Lessons", "LessonLab"),
}
SETTLING = 0.15  # seconds without a change, after which the address follows
SENTENCE_CASE = {"button": {"textTransform": "none"}}
HEADER = {
    "& .MuiToolbar-root": {"minHeight": "48px"},
    "& .title": {"fontSize": "22px"},
    "@media (max-width: 1000px)": {"& .title": {"display": "none"}},
    "& .header": {"color": "white", "backgroundColor": "#1f2a4d", "backgroundImage": "none", "boxShadow": "none"},
}
TABS = {
    "& button": {
        "color": "#c5cdea",
        "border": 0,
        "px": {"xs": 1, "md": 2},
        "py": 0.5,
        "fontSize": "16px",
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
    return Page().frame


def _argument(name: str) -> str:
    return pn.state.session_args.get(name, [b""])[0].decode(errors="replace").strip().lower()


class Page:
    """A lab is built when it is first needed, and keeps its state while another is shown."""

    def __init__(self) -> None:
        asked = _argument("lab") or "lessons" * bool(_argument("lesson"))
        look = {"size": "small", "sx": TABS, "margin": (4, 24)}
        options = {title: name for name, (title, _) in LABS.items()}
        self._tabs = pmui.RadioButtonGroup(options=options, value=asked if asked in LABS else "reward", **look)
        self._slots = {name: pn.Column(sizing_mode="stretch_width", margin=(4, 16, 0, 16)) for name in LABS}
        self._labs: dict[str, saveable.Saveable] = {}
        self._edited: set[str] = set()
        self._browser, self._keeper = Browser(self._arrive, self._follow, self._warn_of_full), Refresher(self._keep)
        self._message, self._dialog = Notice(), box()
        self._banner = row(box(self._message, flex="1"), button("Dismiss", self._say), padding="4px 16px 0")
        upload = Upload(self._open, partial(self._say, warning=True), label="Open", uploaded_label="Open", **ACTION)
        prompt(self._tabs).param.watch(self._switch, "value")
        self._say()
        header = [self._tabs, upload, pmui.Button(label="Save or share", on_click=self._share, **ACTION)]
        self._obey_link(header)
        self._switch()
        self.frame = pmui.Page(
            title="Warpglass",
            site_url="",
            header=header,
            main=[self._banner, *self._slots.values(), self._dialog, self._browser],
            busy_indicator=None,
            sx=HEADER,
            theme_config={
                "light": {"typography": SENTENCE_CASE, "palette": {"primary": {"main": ACCENT}}},
                "dark": {"typography": SENTENCE_CASE, "palette": {"primary": {"main": "#8fa9f5"}}},
            },
        )
        with edit_readonly(self.frame):
            self.frame.busy = False  # unlinks it: each change would walk the whole page, twice per message

    def _obey_link(self, header: list[Any]) -> None:
        """?lesson=, step= and hide=. What cannot be done is said, and the rest is."""
        with self._reporting():
            hidden = _argument("hide").replace(",", " ").split()
            for slot in self._slots.values():
                slot.styles = hiding(hidden)
            for control in header:
                control.visible = "menu" not in hidden
            if self._tabs.value == "lessons":
                self._lab("lessons").hide = hidden
        with self._reporting():
            if lesson := _argument("lesson"):
                step = _argument("step") or "1"
                if not step.isdecimal():
                    raise ValueError(f"A link's step must be a number, not {step!r:.20}.")
                self._lab("lessons").go(lesson, int(step))

    @contextmanager
    def _reporting(self, outcome: str = "") -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self._say(f"{outcome}{error}", warning=True)

    def _lab(self, name: str) -> Any:
        def changed(*_events: object) -> None:
            self._edited.add(name)
            self._keeper.request()

        if name not in self._labs:
            self._labs[name] = getattr(dashboard, LABS[name][1])()
            self._labs[name].on_change(changed)
        return self._labs[name]

    def _switch(self, *_events: object) -> None:
        with pn.io.hold():
            for name, slot in self._slots.items():
                slot.visible = name == self._tabs.value
                if slot.visible and not slot.objects:
                    slot.append(self._lab(name))
        self._keeper.request()

    def _say(self, text: str = "", warning: bool = False) -> None:
        self._message.say(text, warning)
        self._banner.visible = bool(text)

    def _arrive(self, stored: dict[str, str]) -> None:
        for fragment in stored.values():
            self._follow(fragment)
        self._keeper.start()

    def _follow(self, fragment: str) -> None:
        if fragment.startswith(links.PREFIX):
            with self._reporting(), links.FORMAT.decoded(links.content(fragment)) as saved:
                for scene in saved["scenes"]:
                    self._lab(scene["lab"]).restore(scene)
                    self._edited.add(scene["lab"])

    def _warn_of_full(self, _keys: list[str]) -> None:
        self._say("This scene is now too big to survive a reload. Use Save or share to keep it.", warning=True)

    async def _keep(self) -> None:
        if await self._keeper.stays_fresh(SETTLING):
            for name in sorted(self._edited):
                self._browser.store({name: await asyncio.to_thread(links.fragment, [self._labs[name].snapshot()])})
            lab = self._lab(self._tabs.value)
            is_shared = lab.lab_name in self._edited and not lab.shows_own_data
            fragment = links.fragment([lab.snapshot(on_screen=True)]) if is_shared else ""
            self._browser.show_address({"lab": lab.lab_name}, fragment)

    def _open(self, filename: str, content: bytes) -> None:
        name = "lessons" if filename.lower().endswith(".toml") else self._tabs.value
        with self._reporting(f"{filename} was not opened. "):
            if saveable.is_json(content):
                with saveable.FORMAT.decoded(content) as saved:
                    if (name := saved["lab"]) in LABS:
                        self._lab(name).restore(saved)
                if name not in LABS:
                    raise ValueError(f"Its lab, {name!s:.20}, has no tab here. Open it with that lab, in a notebook.")
                self._say()
            else:
                self._say(self._lab(name).open(content))
            self._tabs.value = name

    def _share(self, _click: object) -> None:
        self._dialog.objects = [sharing_dialog(self._lab(self._tabs.value), self._browser)]
