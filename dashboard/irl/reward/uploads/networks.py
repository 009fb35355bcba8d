"""Users' tables that make a network: its links, where its states are, and trips on it."""

from dataclasses import replace

from dashboard.drafts import Draft, Menu, counted
from dashboard.irl.own_network import OwnNetwork
from model import irl
from model.irl.readers import Reading, link_columns
from model.tables import Table


def links(draft: Draft, table: Table) -> OwnNetwork:
    """A new network from a table with a row for each link."""
    draft.is_guess = True
    guesses = link_columns(table) or (None, None)
    for label, option, guess in zip(("From", "To"), ("tail", "head"), guesses, strict=True):
        name = table.find(draft.options.get(option, guess))
        draft.offer_columns(label, option, [name] if name else [])
    ways = {"One way": {"both_ways": False}, "Both ways": {"both_ways": True}}
    draft.menus.append(Menu("Links run", ways, "Both ways" if draft.options.get("both_ways") else "One way"))
    network = irl.read_network(table, **draft.options)
    draft.summary = (
        f"{counted(len(network.edges), 'link')} between {counted(network.n_states, 'place')}, with the features "
        f"{', '.join(network.feature_names)}. Open a table of trips next, and one of the places' coordinates."
    )
    return OwnNetwork(network)


def places(draft: Draft, table: Table, present: OwnNetwork) -> OwnNetwork:
    """The network on screen, with coordinates from a table with a row for each state."""
    network = irl.read_places(table, present.network, **draft.options)
    draft.summary = f"The network's {counted(network.n_states, 'place')} now have coordinates."
    return replace(present, network=network)


def trips(draft: Draft, table: Table, present: OwnNetwork) -> tuple[OwnNetwork, Reading]:
    """The network on screen with a table's trips on it, and how the table was read."""
    found = irl.read_trips(table, present.network, **draft.options)
    return present.with_demos(found[:]), found.reading  # a slice is plain trips, which do not hold the table
