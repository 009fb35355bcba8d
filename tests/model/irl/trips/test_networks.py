import networkx as nx
import numpy as np
import pytest

from model import irl
from model.tables import Doubt

LINKS = b"link_id,from_node_id,to_node_id,Minutes\n1,Mill,7,2.5\n2,7,Quay,1\n3,Mill,Quay,4\n4,Quay,7,1\n"


def test_a_table_of_links_takes_any_labels():
    network = irl.read_network(LINKS)
    assert network.labels == ("Mill", 7, "Quay")
    assert network.edges.tolist() == [[0, 1], [1, 2], [0, 2], [2, 1]]
    assert (network.feature_names, network.features[:, 0].tolist()) == (("Minutes",), [2.5, 1, 4, 1])
    assert irl.read_network(LINKS, both_ways=True).edges[4].tolist() == [1, 0]
    assert irl.read_network(b"Von;Nach\n1;2\n", tail="von", head=1).labels == (1, 2)
    with pytest.raises(Doubt, match="tail='Von'"):
        irl.read_network(b"Von;Nach\n1;2\n")


def test_places_are_matched_by_label():
    placed = irl.read_places(b"node_id,x,y\nQuay,3,0\n7,1,1\nMill,0,0\nFar,9,9\n", irl.read_network(LINKS))
    assert placed.coordinates.tolist() == [[0, 0], [1, 1], [3, 0]]
    with pytest.raises(ValueError, match="lacks 1 of the states, such as 7"):
        irl.read_places(b"node,x,y\nQuay,3,0\nMill,0,0\n", placed)


def test_trips_come_from_a_table_in_order_of_time():
    table = b"trip,step,stop\nA,2,Quay\nA,0,Mill\nA,1,7\nB,0,Quay\nB,1,Quay\nB,2,7\nC,0,Mill\n"
    trips = irl.read_trips(table, irl.read_network(LINKS))
    assert [path.tolist() for path in trips.paths] == [["Mill", 7, "Quay"], ["Quay", 7]]
    assert trips.reading.left_out == {8: "its trip never moves"}


def test_a_missing_link_is_refused_by_trip_and_step():
    network = irl.read_network(LINKS)
    with pytest.raises(ValueError, match="Trip 1, step 1: no link leads from 7 to 'Mill', though one leads the other"):
        network.trips([["Mill", 7], ["Quay", 7, "Mill"]])
    with pytest.raises(ValueError, match="Trip 0, step 1: no state is called 'Dock'"):
        network.trips([["Mill", "Dock"]])
    with pytest.raises(ValueError, match=r"Trip 0, step 0: .* cannot be reached from there at all"):
        irl.Network([(0, 1), (2, 1)], [1, 1]).trips([[0, 2]])
    table = b"trip,node\nA,Mill\nA,Quay\nA,Mill\nA,7\n"
    with pytest.raises(Doubt, match="Episode A, row 4: no link leads from 'Quay' to 'Mill'"):
        irl.read_trips(table, network)
    assert len(irl.read_trips(table, network, split=True)) == 2


def test_a_networkx_graph_keeps_its_labels_through_saving(tmp_path):
    graph = nx.grid_2d_graph(3, 3)
    nx.set_edge_attributes(graph, 1.0, "length")
    nx.set_node_attributes(graph, {node: node for node in graph}, "pos")
    network = irl.Network.from_networkx(graph)
    assert (len(network.edges), network.coordinates[5].tolist()) == (24, [1, 2])
    irl.save_fit(irl.fit(irl.MaxEnt(), network.task, network.trips([[(0, 0), (0, 1), (1, 1)]], True)), tmp_path / "f")
    route = irl.load_fit(tmp_path / "f").forecast([(0, 0)], (2, 2)).routes()[0]
    assert route[-1] == (2, 2)
    assert nx.is_path(graph, route)


def test_parallel_streets_are_all_kept():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from([(101, {"x": 8.0, "y": 50.0}), (205, {"x": 8.1, "y": 50.0})])
    graph.add_edges_from([(101, 205, {"length": 10}), (101, 205, {"length": 30}), (205, 101, {"length": 10})])
    assert irl.Network.from_networkx(graph).features[:, 0].tolist() == [10, 30, 10]
    with pytest.raises(ValueError, match="from 101 to 205 has no 'minutes'"):
        irl.Network.from_networkx(graph, ["minutes"])


@pytest.mark.parametrize(
    ("edges", "features", "message"),
    [
        ([("a", "b")], [1], "read_network"),
        ([(0, 10**9)], [1], "up to 5,000,000 states"),
        ([(0, 1)], [[1], [2]], "a row for each of the 1 edges"),
        ([(0, 1)], [np.nan], "NaN"),
    ],
)
def test_bad_arrays_are_refused(edges, features, message):
    with pytest.raises(ValueError, match=message):
        irl.Network(edges, features)


def test_codes_with_leading_zeros_stay_apart_and_ids_are_no_features():
    network = irl.read_network(b"u,v,key,osmid,length\n007,7,0,88,1.5\n7,A,0,99,2")
    assert (network.labels, network.feature_names) == (("007", 7, "A"), ("length",))


def test_a_trips_own_paths_can_be_forecast_where_labels_are_numbers_too():
    network = irl.read_network(b"from,to\n1,2\n2,3\n3,4\n4,5", both_ways=True)
    trips = irl.read_trips(b"trip,seq,node\n1,3,4\n1,1,2\n1,4,5\n1,2,3", network)
    assert trips.paths[0].tolist() == [2, 3, 4, 5]
    (route,) = irl.fit(irl.MaxEnt(), network.task, trips).forecast(trips.paths[0][:2], trips.destinations[0]).routes()
    assert (route[0], route[-1]) == (3, 5)


def test_degrees_are_projected_so_that_a_slight_bend_is_no_turn():
    places = {node: (10 + x / 55600, 60 + y / 111200) for node, (x, y) in enumerate([(0, 0), (0, 100), (34, 194)])}
    graph = nx.DiGraph([(0, 1, {"length": 1}), (1, 2, {"length": 1})], crs="epsg:4326")
    nx.set_node_attributes(graph, places, "pos")
    table = "node,x,y\n" + "\n".join(f"{node},{x},{y}" for node, (x, y) in places.items())
    from_graph = irl.Network.from_networkx(graph)
    for network in (from_graph, irl.read_places(table.encode(), from_graph)):
        assert network.coordinates[2] - network.coordinates[0] == pytest.approx([34, 194], abs=0.5)


def test_one_place_under_two_spellings_is_joined_or_queried():
    assert irl.read_network("from,to\nH\u00f6he,Mill\nMill,Ho\u0308he".encode()).n_states == 2
    with pytest.raises(Doubt, match="look like one place"):
        irl.read_network(b"from,to\nInn,Mill\nMILL,Inn")
    assert irl.read_network(b"from,to\nInn,Mill\nMILL,Inn", exact_labels=True).n_states == 3
