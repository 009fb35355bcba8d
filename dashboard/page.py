"""The served page: a header that switches between the labs."""

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from dashboard.labs.arm import ArmLab
from dashboard.labs.compare import CompareLab
from dashboard.labs.kernel import KernelLab
from dashboard.labs.layout import ACCENT, prompt
from dashboard.labs.reward import RewardLab

LABS = {
    "reward": ("Reward lab", RewardLab),
    "compare": ("Compare", CompareLab),
    "kernel": ("Kernel lab", KernelLab),
    "arm": ("Arm lab", ArmLab),
}
SENTENCE_CASE = {"button": {"textTransform": "none"}}
HEADER = {
    "& .MuiToolbar-root": {"minHeight": "48px"},
    "& .title": {"fontSize": "22px"},
    "& .header": {"color": "white", "backgroundColor": "#1f2a4d", "backgroundImage": "none", "boxShadow": "none"},
}
TABS = {
    "& button": {"color": "#c5cdea", "border": 0, "px": 2, "py": 0.5, "fontSize": "16px", "whiteSpace": "nowrap"},
    "&& button.Mui-selected": {"color": "white !important", "backgroundColor": "#ffffff2b !important"},
}


def page() -> pmui.Page:
    """A lab is built when it is first opened, and keeps its state while another is shown."""
    options = {title: name for name, (title, _) in LABS.items()}
    asked = pn.state.session_args.get("lab", [b""])[0].decode(errors="replace")
    tabs = pmui.RadioButtonGroup(
        options=options, value=asked if asked in LABS else "reward", size="small", sx=TABS, margin=(0, 24)
    )
    slots = {name: pn.Column(sizing_mode="stretch_width", margin=(4, 16, 0, 16)) for name in LABS}

    def switch(*_events: object) -> None:
        with pn.io.hold():
            for name, slot in slots.items():
                slot.visible = name == tabs.value
                if slot.visible and not slot.objects:
                    slot.append(LABS[name][1]())
        if pn.state.location and _events:
            pn.state.location.update_query(lab=tabs.value)

    prompt(tabs).param.watch(switch, "value")
    switch()
    frame = pmui.Page(
        title="Warpglass",
        site_url="",
        header=[tabs],
        main=list(slots.values()),
        busy_indicator=None,
        sx=HEADER,
        theme_config={
            "light": {"typography": SENTENCE_CASE, "palette": {"primary": {"main": ACCENT}}},
            "dark": {"typography": SENTENCE_CASE, "palette": {"primary": {"main": "#8fa9f5"}}},
        },
    )
    with edit_readonly(frame):
        frame.busy = False  # unlinks it: each change would walk the whole page, twice per message
    return frame
