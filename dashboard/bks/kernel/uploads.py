"""Users' tables in the Kernel lab."""

from functools import partial

from dashboard.bks.kernel.columns import chosen_columns, faults_in, points_from
from dashboard.bks.kernel.state import KernelState
from dashboard.drafts import Draft, counted


def interpret(lab: KernelState, draft: Draft) -> None:
    table = draft.read_table()
    first, second, target = (draft.options.pop(name, None) for name in ("input", "second_input", "target"))
    if draft.options:
        raise TypeError(f"{min(draft.options)!r} is no option for a table.")
    names: list[str] = []
    try:
        names = chosen_columns(table, first, target)
        if second is not None and second is not False:
            names = chosen_columns(table, [names[0], second], names[-1])
    finally:
        draft.offer_columns("Input", "input", names[:1])
        draft.offer_columns("Second input", "second_input", names[1:-1], optional=True)
        draft.offer_columns("Target", "target", names[-1:])
    faults = {table.frame.index[at]: why for at, why in faults_in(table, names).items()}
    draft.left_out = dict(sorted({**table.left_out, **faults}.items()))
    points = points_from(table, names)
    draft.summary = f"{counted(len(points.y), 'point')}: {names[-1]} against {' and '.join(names[:-1])}."
    draft.apply = partial(lab.show_own, points, table)
