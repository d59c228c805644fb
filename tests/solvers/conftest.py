from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog


def clash_graph(instance):
    """The conflicts, from the positions and the model's rule alone."""
    senders, receivers = instance.links.T
    distance = np.linalg.norm(instance.positions[senders, None] - instance.positions[receivers], axis=2)
    clash = distance <= instance.radio.jamming_radius
    clash |= (senders[:, None] == senders) | (receivers[:, None] == receivers)
    return nx.from_numpy_array((clash | clash.T) & ~np.eye(len(clash), dtype=bool))


def best_throughput(instance, supply, limits):
    """The dense arc-flow LP. For link airtimes `a` and further variables `t`, `supply @ [a, t] <= limits`."""
    links, demands, nodes = len(instance.links), len(instance.demands), len(instance.nodes)
    incidence = np.zeros((nodes, links))
    incidence[instance.links[:, 0], range(links)], incidence[instance.links[:, 1], range(links)] = 1, -1
    sent = np.concatenate([np.eye(nodes)[b] - np.eye(nodes)[a] for a, b in instance.demands])
    further = supply.shape[1] - links
    balance = np.c_[sent, np.kron(np.eye(demands), incidence), np.zeros((len(sent), further))]
    use = np.tile(supply[:, :links] / instance.capacities, demands)
    rows = np.c_[np.zeros(len(supply)), use, supply[:, links:]]
    return -linprog(-np.eye(1, rows.shape[1])[0], rows, limits, balance, np.zeros(len(sent))).fun


def over_sets(instance, sets):
    links = len(instance.links)
    member = np.array([np.isin(range(links), list(chosen)) for chosen in sets], float).T
    supply = np.block([[np.eye(links), -member], [np.zeros((1, links)), np.ones((1, len(sets)))]])
    return best_throughput(instance, supply, np.r_[np.zeros(links), 1])


def over_cliques(instance):
    cliques = [
        np.isin(range(len(instance.links)), clique) for clique in nx.find_cliques(clash_graph(instance))
    ]
    return best_throughput(instance, np.array(cliques, float), np.ones(len(cliques)))


@pytest.fixture(scope="session")
def oracle():
    """Answers by enumeration and plain LPs, which share no code with the solvers."""
    return SimpleNamespace(
        over_sets=over_sets,
        over_cliques=over_cliques,
        optimum=lambda instance: over_sets(
            instance, list(nx.find_cliques(nx.complement(clash_graph(instance))))
        ),
    )


@pytest.fixture(scope="session")
def enumerated(oracle):
    """Small generated networks, each with its optimum over every maximal set."""
    from suite.instances import Recipe, generate

    recipes = [Recipe("random", 15), Recipe("random", 22, 5), Recipe("grid", 15), Recipe("office", 23, 2)]
    instances = [generate(recipe, seed) for recipe in recipes for seed in range(2)]
    return [(instance, oracle.optimum(instance)) for instance in instances]
