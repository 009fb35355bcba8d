"""Users' tables in the Kernel lab."""

from functools import partial

from dashboard.bks.kernel.columns import chosen_columns, faults_in, points_from
from dashboard.bks.kernel.state import KernelState
from dashboard.drafts import Draft, counted


def interpret(lab: KernelState, draft: Draft) -> None:
    """Fill in the draft of a table, with menus for its inputs and its target."""
    table = draft.read_table()
    first = draft.options.pop("input", None)
    second = draft.options.pop("second_input", None)
    target = draft.options.pop("target", None)
    if draft.options:
        raise TypeError(f"{min(draft.options)!r} is no option for a table.")
    names: list[str] = []
    try:
        names = chosen_columns(table, first, target)
        if second is not None and second is not False:
            names = chosen_columns(table, [names[0], second], names[-1])
    finally:  # the menus are needed most when the columns were refused
        draft.offer_columns("Input", "input", names[:1])
        draft.offer_columns("Second input", "second_input", names[1:-1], optional=True)
        draft.offer_columns("Target", "target", names[-1:])
    faults = {table.frame.index[at]: why for at, why in faults_in(table, names).items()}
    draft.left_out = dict(sorted({**table.left_out, **faults}.items()))
    points = points_from(table, names)
    draft.summary = f"{counted(len(points.y), 'point')}: {names[-1]} against {' and '.join(names[:-1])}."
    draft.apply = partial(lab.show_own, points, table)
