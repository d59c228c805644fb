import re

import pytest

from suite.reports.boards import make_boards
from suite.reports.reproduction.claims import EXHIBITS, claims
from suite.reports.reproduction.experiments import Experiments, complete, under_todays_label
from suite.reports.reproduction.page import figures, write_reproduction
from suite.reports.reproduction.readings import LITERAL, LOCAL
from suite.reports.reproduction.tables import comparisons
from suite.reports.reproduction.verdicts import Finding, at_least
from suite.solvers.plugins.builtin import PAPER as WITH_LOCAL_SEARCH

PAPER = (LITERAL.solver(), *WITH_LOCAL_SEARCH)


def experiments(records, solvers=PAPER, converged=()):
    return Experiments(complete(make_boards(records), solvers), complete(make_boards(converged), PAPER))


def finding(found, words, reading=LOCAL):
    (claim,) = [claim for claim in claims(found) if words in claim.text]
    return claim.findings.get(reading.title) or claim.findings[""]


def verdict(found, words, reading=LOCAL):
    return finding(found, words, reading).verdict


def large(record, hits, instances=8, split="random-large@1"):
    """Runs in which each solver needs the iterations given, or else 40."""
    return [record(name, k, hits.get(name, 40), split=split) for name in PAPER for k in range(instances)]


def ours(table, split):
    (row,) = [row for row in table.rows if [cell.text for cell in row.cells[:2]] == [split, "ours"]]
    return {column.heading: cell.text for column, cell in zip(table.columns, row.cells, strict=True)}


@pytest.mark.parametrize(
    ("rl", "instances", "expected"),
    [(14, 8, "supported"), (30, 8, "not supported"), (None, 8, "not supported"), (14, 3, "inconclusive")],
)
def test_verdicts_follow_the_runs(record, rl, instances, expected):
    hits = {"rl": rl, "mwis": 19}
    found = experiments(large(record, hits, instances) + large(record, hits, 1, "grid-large@1"))
    for claim in ("RL needs fewer iterations", "large instances, RL takes less", "between 15% and 37%"):
        assert verdict(found, claim) == expected


def test_one_split_does_not_speak_for_several(record):
    found = experiments(large(record, {"rl": 14}))
    assert verdict(found, "RL needs fewer iterations") == verdict(found, "Over all splits") == "not run"
    assert finding(found, "RL needs fewer iterations").sentences == [
        "It needs runs on grid-large. To make them, run “suite reproduce” without --quick."
    ]


def test_each_reading_has_its_own_verdict_and_labelled_evidence(record):
    hits = {"rl": 10, LITERAL.solver(): 30, "mwis": 20}
    found = experiments(large(record, hits) + large(record, hits, split="grid-large@1"))
    assert [finding(found, "RL needs fewer iterations", reading) for reading in (LITERAL, LOCAL)] == [
        Finding("not supported", ("RL takes 1.50 times the iterations of MWIS (16 instances; p < 0.001).",)),
        Finding("supported", ("RL takes 0.50 times the iterations of MWIS (16 instances; p < 0.001).",)),
    ]
    row = ours(comparisons(found)[1].ratios, "grid-large")
    assert (row["RL (greedy search)"], row["RL (local search)"]) == ("1.50", "0.50")


def test_version_1_of_rl_is_the_literal_reading(record):
    records = [record(name, k, split="random-large@1", code="1") for name in ("rl", "mwis") for k in range(8)]
    found = experiments(list(map(under_todays_label, records)))
    verdicts = [verdict(found, "between 15%", reading) for reading in (LITERAL, LOCAL)]
    assert verdicts == ["not supported", "not run"]


def test_a_verdict_must_also_hold_when_stopped_runs_are_charged_what_they_used(record):
    records = [
        run
        for split in ("random-large@1", "grid-large@1")
        for k in range(4)
        for run in (
            record("mwis", k, 19, split=split),
            record("rl", k, None, split=split, status="time-limit"),
        )
    ]
    found = finding(experiments(records), "RL needs fewer iterations")
    assert found.verdict == "inconclusive"
    assert [sentence.split(" times")[0][-5:] for sentence in found.evidence] == ["21.05", " 0.47"]


def test_every_claim_links_to_its_table_or_figure_even_without_runs(tmp_path):
    write_reproduction(Experiments({}, {}), tmp_path)
    page = (tmp_path / "reproduction.html").read_text("utf-8")
    links = re.findall(r'<a href="#([^"]+)">See ', page)
    assert (len(links), set(links)) == (10, set(EXHIBITS))
    assert all(f'id="{link}"' in page for link in links)


def test_without_runs_every_claim_says_what_it_needs():
    findings = [found for claim in claims(Experiments({}, {})) for found in claim.findings.values()]
    assert [(found.verdict, bool(found.lacking)) for found in findings] == [("not run", True)] * 10


@pytest.mark.parametrize(("medium", "expected"), [(21, "supported"), (24, "not supported")])
def test_generalisation_is_judged_against_the_16_percent(record, medium, expected):
    hits = {LOCAL.solver("medium"): medium, LOCAL.solver("large"): 19}  # 22 / 20 and 25 / 20 after the shift
    where = {"split": "size-sweep@1", "level": ("nodes", 200)}
    records = [record(name, k, hit, **where) for name, hit in hits.items() for k in range(8)]
    assert verdict(experiments(records, hits), "the medium model") == expected


@pytest.mark.parametrize(
    ("parts", "expected"),
    [("ssn", "supported"), ("snn", "not supported"), ("sin", "inconclusive"), ("iii", "inconclusive")],
)
def test_two_of_three(parts, expected):
    words = {"s": "supported", "n": "not supported", "i": "inconclusive"}
    assert at_least(2, [Finding(words[part]) for part in parts]).verdict == expected


def test_figures_2_to_4_are_drawn_from_their_splits(record):
    records = large(record, {}, 2) + large(record, {}, 2, "random-medium@1")
    for split, varied in (("size-sweep@1", "nodes"), ("power-sweep@1", "power_mw")):
        records += [record(name, k, split=split, level=(varied, k + 1)) for name in PAPER for k in (0, 1)]
    charts = {chart.name: chart for own in figures(experiments(records)).values() for chart in own}
    assert [name.split("-")[1] for name in charts] == ["2", "2", "3", "4a", "4a", "4b", "4b"]
    assert [(bars.solver, sum(bars.y)) for bars in charts["figure-3"].series] == [
        ("rl", 2),
        (LITERAL.solver(), 2),
    ]
    assert charts["figure-4b-time"].x.label == "Transmit power (mW)"


def test_tables_by_hand(record):
    records = large(record, {"mwis": 10, "random": None}, 3)[6:]
    records += [record("rl", k, hit, split="random-large@1") for k, hit in enumerate((4, 8, None, 1))]
    _, second, _, third = comparisons(experiments(records))
    means, ratios = ours(second.means, "random-large"), ours(second.ratios, "random-large")
    # The fourth instance, which only rl ran, is left out.
    assert (means["RL (local search)"], means["MWIS"], means["Random"]) == ("6.00 ± 2.83", "10.0 ± 0", "-")
    assert (ratios["RL (local search)"], ratios["Greedy"], ratios["Random"]) == ("0.60", "4.00", "-")
    assert ours(third.means, "random-large")["Random"] == "5.00 ± 0"
    printed = [cell.text for cell in second.ratios.rows[4].cells]
    assert printed == ["random-large", "paper", "0.82", "", "-", "1.08", "1.00", "1.10"]


def test_second_reading_aims_at_the_value_where_mwis_ended(record):
    traces = {"mwis": [5, 9, 9.8, 9.8], "rl": [5, 9.9], "greedy": [5, 9, 9.5, 9.7, 9.8]}
    converged = [record(name, objectives=traces.get(name, [5, 9.7])) for name in PAPER]
    row = ours(comparisons(experiments([], converged=converged))[2].means, "random-small")
    assert [row[name] for name in ("MWIS", "RL (local search)", "Greedy", "MRC")] == [
        "2.00",
        "1.00",
        "4.00",
        "-",
    ]


def test_savings_outside_the_papers_range_are_said_to_be_above_or_below_it(record):
    found = experiments(large(record, {"rl": 3, "mwis": 19}))  # 0.4 s against 2 s
    assert "the median saving is 80% (" in finding(found, "between 15% and 37%").evidence[0]
