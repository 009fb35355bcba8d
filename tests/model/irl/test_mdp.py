import numpy as np
import pytest
from scipy import sparse

from model import irl
from tests.model.irl.references import random_transitions

T = random_transitions(np.random.default_rng(0))


def changed(index, value):
    transitions = T.copy()
    transitions[index] = value
    return transitions


def test_dense_and_sparse_transitions_are_the_same_mdp_and_are_not_modified():
    rows = sparse.csr_matrix(T.reshape(21, 7))
    irl.MDP(rows, terminal=np.ones(7, bool))
    np.testing.assert_allclose(irl.MDP(rows).transitions.toarray(), T.reshape(21, 7))
    np.testing.assert_allclose(irl.MDP(T).transitions.toarray(), T.reshape(21, 7))


def test_a_successor_listed_twice_is_summed():
    twice = sparse.coo_array(([0.25, 0.25, 0.5, 1], ([0, 0, 0, 1], [1, 1, 0, 1])))
    assert irl.MDP(twice).transitions.toarray().tolist() == [[0.5, 0.5], [0, 1]]


def test_single_precision_rows_are_renormalised():
    value = irl.soft_value_iteration(irl.MDP(T.astype(np.float32), 0.9999), np.zeros(7)).value
    np.testing.assert_allclose(value, np.log(3) / 1e-4, rtol=1e-8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"discount": 1}, "discount must be .* below 1"),
        ({"discount": np.nan}, "discount"),
        ({"transitions": T.transpose(1, 0, 2)}, r"axes \(state, action, next state\)"),
        ({"transitions": T.transpose(0, 2, 1)}, r"axes \(state, action, next state\)"),
        ({"transitions": sparse.csr_array((20, 7))}, r"\(S \* A, S\)"),
        ({"transitions": changed((2, 1), 0.1)}, "state 2, action 1 sum to 0.7"),
        ({"transitions": changed((3, 2, 0), np.nan)}, "State 3, action 2 has a negative or NaN"),
        ({"available": np.arange(21).reshape(7, 3) // 3 != 4}, "State 4 has no available action"),
        ({"terminal": [2, 5]}, r"terminal must be booleans of shape \(7,\)"),
    ],
)
def test_a_bad_mdp_is_refused_by_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        irl.MDP(**{"transitions": T} | arguments)


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ([], "no demonstrations"),
        ([[0, 1, 2]], r"Demonstration 0 must be a \(T, 2\) array"),
        ([[(0, 0)], [(0.5, 1)]], "Demonstration 1 must hold whole numbers"),
        ([[(0, np.nan)]], "NaN"),
        ([[(0, 0)], [(1, 0), (7, 0)]], "Demonstration 1, step 1 .* states run from 0 to 6"),
        ([[(-1, 0)]], "states run from 0 to 6"),
        ([[(0, 3)]], "actions run from 0 to 2"),
        ([[(0, 0), (5, 2)]], r"step 1 \(state 5, action 2\): that action is unavailable"),
    ],
)
def test_bad_demonstrations_are_refused_by_cause(paths, message):
    mdp = irl.MDP(T, available=np.arange(21).reshape(7, 3) != 17)
    with pytest.raises(ValueError, match=message):
        irl.Demos(paths).counts(mdp)


def test_t_or_t_plus_one_states_give_the_same_demonstration():
    demos = irl.Demos.from_sequences([[0, 1], [0, 1, 2]], [[2, 1], [2, 1]])
    assert [path.tolist() for path in demos.paths] == [[[0, 2], [1, 1]]] * 2
    with pytest.raises(ValueError, match="T or T"):
        irl.Demos.from_sequences([[0, 1, 2, 3]], [[2, 1]])


def test_bad_features_are_refused_by_cause():
    with pytest.raises(ValueError, match=r"one row per state \(7\)"):
        irl.Task(irl.MDP(T), np.ones((6, 2)))
    with pytest.raises(ValueError, match=r"features\[1, 0\] is NaN"):
        irl.Task(irl.MDP(T), [[0], [np.nan]] + [[0]] * 5)
