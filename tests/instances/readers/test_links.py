import math
from pathlib import Path

import pytest

from suite.instances import InputError, Radio
from suite.instances.files.instance_files import instance_document

AT_25_M = 20 * math.log2(1 + 10 * (30 / 25) ** 3)
TWO_BANDS = "source,target,band,rate\na,b,2.4GHz,20\na,b,5 GHz,300\nb,c,5ghz,200\n"


@pytest.mark.parametrize(
    ("header", "cells", "rate", "unit"),
    [
        ("throughput (MBps)", "10", 80, "Mbyte/s"),
        ("rate MB/s", "10", 80, "Mbyte/s"),
        ("rateKBps", "10", 0.08, "kbyte/s"),
        ("speed_bytes_per_sec", "1e6", 8, "byte/s"),
        ("rate [MiB/s]", "1", 8.388608, "Mibyte/s"),
        ("RATE_MBPS", "10", 10, "Mbit/s"),
        ("rate (Mb/s)", "10", 10, "Mbit/s"),
        ("bit_rate", "10", 10, "Mbit/s"),
        ("kbps", "250", 0.25, "kbit/s"),
        ("bandwidth (Gbit/s)", "2", 2000, "Gbit/s"),
        ("bandwidth", "54", 54, "Mbit/s"),
        ("bandwidth,rate", "20,54", 54, "Mbit/s"),
        ("rate,error_rate", "54,1", 54, "Mbit/s"),
        ("rate", "250 kbit/s", 0.25, "kbit/s"),
        ("rate,unit", "250,kbps", 0.25, "kbit/s"),
        ("LinkSpeed,LinkSpeedUnits", "1,G", 1000, "Gbit/s"),
    ],
)
def test_a_rate_is_read_in_its_unit_and_the_note_names_both(read, rates_of, header, cells, rate, unit):
    imported = read(links_table=f"source,target,{header}\na,b,{cells}\n")
    assert rates_of(imported)["a -> b"] == pytest.approx(rate)
    assert any(note.startswith("Rates are from") and note.endswith(f"in {unit}.") for note in imported.notes)


@pytest.mark.parametrize("header", ["bandwidth (MHz)", "channel_bandwidth", "bandwidth_MHz"])
def test_the_width_of_a_channel_is_no_rate(read, rates_of, header):
    imported = read(links_table=f"source,target,{header}\na,b,40\n")
    assert rates_of(imported)["a -> b"] == pytest.approx(AT_25_M)
    assert f"Not used, of the links: {header}." in imported.notes


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (",bandwidth\na,b,20\nb,c,40", "Is 'bandwidth' a rate, or the width.*--ignore-column bandwidth"),
        (",rate\na,b,54000000\nb,c,250000", "Is 'rate' in bit/s"),
        (",rate (MB)\na,b,20", r"Is 'rate \(MB\)' the capacity"),
        (",rate,unit\na,b,20,pps", "Line 2: unit is 'pps'"),
        (",rate_mbps,unit\na,b,20,kbps", "but the header says rate_mbps"),
        (",rate\na,b,20\nb,c,2 Gbps", "Line 3: rate is '2 Gbps', whose unit other rows leave open"),
        (",rate\na,b,6\nb,c,n/a", "Line 3: the link b -> c has no rate, though others do"),
        ("\na,b\nb,cc", "Line 3 names 'cc', which is not a node"),
        (",pdr\na,b,90", r"Line 2: pdr is '90', but a ratio is at most 1.*\(%\)"),
        (",pdr\na,b,0.5\nb,c,", "Line 3 has no pdr, though others do"),
        (",quality\na,b,good", "--ignore-column quality"),
        (",channel\na,b,1\na,b,\nb,c,6", "Line 3: the link a -> b has no channel, but is also listed on"),
    ],
)
def test_an_unclear_link_is_asked_about_in_its_own_file(read, table, message):
    with pytest.raises(InputError, match=rf"^links\.csv: .*{message}"):
        read(links_table=f"source,target{table}\n")


@pytest.mark.parametrize(("rate", "expected"), [(2, 2), ("model", AT_25_M)])
def test_a_blank_rate_is_the_one_that_the_user_gives(read, rates_of, rate, expected):
    found = rates_of(read(links_table="source,target,rate\na,b,6\nb,c,\n", rate=rate))
    assert (found["a -> b"], found["b -> c"]) == pytest.approx((6, expected))


def test_one_rate_for_links_within_reach(read, rates_of):
    assert rates_of(read(rate=11)) == dict.fromkeys(["a -> b", "b -> a", "b -> c", "c -> b"], 11)


@pytest.mark.parametrize(
    ("header", "cells", "there", "back"),
    [
        ("pdr", "0.5", 50, 50),
        ("Delivery ratio (%)", "25", 25, 25),
        ("link quality", "80%", 80, 80),
        ("packet loss", "0.1", 90, 90),
        ("etx", "4", 25, 25),
        ("source_tq,target_tq", "0.5,0.25", 50, 25),
        ("lq,nlq", "0.5,0.25", 25, 50),
    ],
)
def test_the_delivery_ratio_multiplies_the_rate(read, rates_of, header, cells, there, back):
    table = f"source,target,rate,{header}\na,b,100,{cells}\n"
    assert rates_of(read(links_table=table)) == pytest.approx({"a -> b": there, "b -> a": back})
    assert rates_of(read(links_table=table, ignore_columns=header.split(",")))["a -> b"] == 100


def test_links_that_are_down_or_deliver_nothing_carry_nothing(read, rates_of):
    table = "source,target,pdr,status\na,b,0.5,up\na,b,0,up\nb,c,1,DOWN\na,c,0,up\n"
    imported = read(links_table=table)
    assert rates_of(imported) == pytest.approx({"a -> b": AT_25_M / 2, "b -> a": AT_25_M / 2})
    assert "Left out as offline, since status is down: 1 link." in imported.notes


def test_cables_carry_traffic_beside_radio_links_and_each_type_is_listed(read, rates_of):
    table = "source,target,rate,type\na,b,50,Wireless LAN\na,b,1000,copper\nb,c,9,laser\na,c,,vpn\n"
    imported = read(links_table=table, link_direction="one-way")
    assert rates_of(imported) == {"a -> b (wired)": 1000, "a -> b": 50, "b -> c": 9}
    assert {
        "Taken as radio: links whose type is laser, wireless lan.",
        "Taken as wired: links whose type is copper, vpn.",
        "Left out, as a cable or tunnel with no rate (--wired-rate gives one): 1 link.",
    } <= set(imported.notes)
    assert rates_of(read(links_table=table, wired_rate=16))["c -> a (wired)"] == 16
    assert not read(links_table=table, ignore_wired=True).instance.wired.any()


def test_a_table_of_cables_alone_leaves_the_radio_links_to_the_reach(read, rates_of):
    found = rates_of(read(links_table="source,target,rate,wired\na,c,100,yes\n"))
    assert set(found) == {"a -> b", "b -> a", "b -> c", "c -> b", "a -> c (wired)", "c -> a (wired)"}


def test_a_node_with_no_position_stays_if_a_cable_reaches_it(read):
    table = "source,target,rate,type\na,b,50,wifi\nb,isp,100,fibre\na,lost,50,wifi\n"
    imported = read("id,x,y\na,0,0\nb,9,0\nisp,,\nlost,,\n", links_table=table, to_gateway="isp")
    assert imported.instance.nodes == ("a", "b", "isp")


def test_several_tables_of_links_add_up(read, rates_of):
    Path("one.csv").write_text("source,target,rate\na,b,6\n")
    Path("two.json").write_text('[{"from": "b", "to": "c", "mbps": 9}]')
    assert list(rates_of(read(links_file=["one.csv", "two.json"])).values()) == [6, 6, 9, 9]


def test_a_long_link_has_the_rate_of_the_edge_of_the_range_and_changes_no_other(read, rates_of):
    found = rates_of(read("id,x,y\na,0,0\nb,25,0\nc,30000,0\n", links_table="source,target\na,b\nb,c\n"))
    assert (found["a -> b"], found["b -> c"]) == pytest.approx((AT_25_M, 20 * math.log2(11)))


def test_bands_stay_apart_and_the_number_of_radios_is_asked_for(read, rates_of):
    with pytest.raises(InputError, match=r"'a' has links on 2 channels.*--radios 2"):
        read(links_table=TWO_BANDS)
    imported = read(links_table=TWO_BANDS, radio={"radios": 2}, link_direction="one-way")
    assert rates_of(imported) == {
        "a -> b (channel 2.4GHz)": 20,
        "a -> b (channel 5 GHz)": 300,
        "b -> c (channel 5 GHz)": 200,
    }
    own = read("id,x,y,radios\na,0,0,2\nb,25,0,2\nc,50,0,\n", links_table=TWO_BANDS)
    assert own.instance.radios.tolist() == [2, 2, 1]


@pytest.mark.parametrize(("stated", "labels"), [(2, (1, 6)), ([1, 6, 11], (1, 6, 11)), (7, tuple(range(7)))])
def test_the_channels_that_the_user_states_cover_those_of_the_links(read, stated, labels):
    table = "source,target,channel\na,b,1\nb,c,6.0\n"
    imported = read(links_table=table, radio={"channels": stated, "radios": 1})
    assert imported.instance.radio.channel_labels == labels
    assert [edge.channel for edge in imported.instance.listed_edges()] == [1, 1, 6, 6]
    with pytest.raises(InputError, match="--channels 1,6"):
        read(links_table=table, radio={"channels": 3, "radios": 1})


def test_one_band_for_all_links_is_the_network_of_one_channel(read):
    plain, banded = (read(links_table=f"source,target{t}\n") for t in ("\na,b", ",band\na,b,5GHz"))
    assert banded.instance.content_hash == plain.instance.content_hash


def test_a_table_of_links_alone_is_a_network_under_the_rule_hops(read, rates_of):
    imported = read("source,target,rate\na,b,6\nb,c,9\n")
    assert (imported.instance.nodes, imported.instance.radio.interference) == (("a", "b", "c"), "hops")
    assert "No node has a position, so the rule is taken to be hops." in imported.notes
    notes = read("source,target,rate\na,b,6\nB,c,9\n").notes
    assert "Taken as different nodes, though spelt alike: 'b' and 'B'." in notes
    assert set(rates_of(read("source,target\na,b\n", rate=3)).values()) == {3}
    with pytest.raises(InputError, match=r"Line 2: .*no rate, and no positions.*--rate"):
        read("source,target\na,b\n")
    with pytest.raises(InputError, match="The rule protocol needs positions"):
        read("source,target,rate\na,b,6\n", radio={"interference": "protocol"})


def test_columns_that_may_be_positions_are_not_passed_over_unasked(read):
    nodes, links = "id,px,py\na,0,0\nb,20,0\n", "source,target,rate\na,b,6\n"
    with pytest.raises(InputError, match="--interference hops"):
        read(nodes, links_table=links)
    assert (
        read(nodes, links_table=links, radio={"interference_hops": 2}).instance.radio.interference == "hops"
    )


def test_the_rates_of_802_11a_fall_with_the_distance(read, rates_of):
    # The SNR is 10 dB at 30 m, and so 24.3 dB at 10 m and 15.3 dB at 20 m.
    found = rates_of(read("id,x,y\na,0,0\nb,10,0\nc,30,0\n", radio={"rates": "802.11a"}))
    assert [found[link] for link in ("a -> b", "b -> c", "a -> c")] == [36, 18, 9]


def test_the_threshold_of_802_15_4_is_the_first_whole_decibel_that_loses_under_a_percent(read):
    def frame_loss(decibels):
        snr = 10 ** (decibels / 10)
        terms = ((-1) ** k * math.comb(16, k) * math.exp(20 * snr * (1 / k - 1)) for k in range(2, 17))
        return 1 - (1 - sum(terms) / 30) ** (8 * 127)

    ((threshold, rate),) = read(radio={"rates": "802.15.4"}).instance.radio.rates
    assert rate == 0.25
    assert frame_loss(threshold) < 0.01 < frame_loss(threshold - 1)


def test_a_table_of_rates_is_read_in_its_units(read):
    Path("mcs.csv").write_text("MCS;min SNR (dB);rate (kbit/s)\n1;9;12000\n0;-1,5;6500\n")
    settings = {"interference": "sinr", "rates": "mcs.csv"}
    assert read(radio=settings).instance.radio == Radio(interference="sinr", rates=((-1.5, 6.5), (9, 12)))
    with pytest.raises(InputError, match=r"^--rates 802\.11n is neither a file nor one of 802\.11a"):
        read(radio={"rates": "802.11n"})


FAR_APART = "id,x,y\na,0,0\nb,25,0\nc,500,0\nd,525,0\n"


@pytest.mark.parametrize(
    "table",
    [
        "source1,target1,source2,target2\na,b,c,d\n",
        "tx_a,tx_b,rx_b,rx_a,note\na,c,d,b,measured\n",
        "a b c d\n",
    ],
)
def test_a_table_of_conflicts_gives_pairs_of_directed_links(read, table):
    assert read(FAR_APART, conflicts_table=table).instance.listed_conflicts.tolist() == [[0, 1, 2, 3]]


def test_a_conflict_goes_with_a_link_that_is_left_out_but_must_name_links(read):
    links = "source,target,status\na,b,up\nc,d,down\n"
    imported = read(FAR_APART, links_table=links, conflicts_table="a,b,c,d\n")
    assert "Left out, as a link is left out or beyond the reach: 1 conflict." in imported.notes
    with pytest.raises(InputError, match=r"^conflicts\.csv: Line 2 names b -> d, which is not a radio link"):
        read(FAR_APART, links_table=links, conflicts_table="a,b,c,d\na,b,b,d\n")


def test_a_column_to_ignore_has_to_be_in_one_of_the_files(read):
    table = "source,target,rate,Quality\na,b,100,0.5\n"
    assert read(links_table=table, ignore_columns="QUALITY").instance.capacities.tolist() == [100, 100]
    with pytest.raises(InputError, match=r"--ignore-column: Unknown column 'qualty'. Did you mean 'quality'"):
        read(links_table=table, ignore_columns=["qualty"])


def test_cables_remain_when_every_radio_link_is_lost_and_no_radio_link_takes_their_place(read, rates_of):
    table = "source,target,rate,type,status\na,b,100,cable,up\nb,c,50,wifi,down\n"
    imported = read(links_table=table)
    assert rates_of(imported) == {"a -> b (wired)": 100, "b -> a (wired)": 100}
    assert any(note.startswith("Only cables are used") for note in imported.notes)
    assert rates_of(read(instance_document(imported.instance), demands=[])) == rates_of(imported)
    with pytest.raises(InputError, match=r"a -> c cannot be routed.*--ignore-links"):
        read(links_table=table, demands=[("a", "c")])
