"""Merging, and a server with a replica."""

import math

import pytest


def test_a_merge_lists_its_conflicts_and_settles_them(flat):
    ours, theirs = flat.copy(), flat.copy()
    ours.dig(at=(10, 0, 10), radius=2)
    theirs.fill(at=(10, 0, 10), radius=2)
    theirs.dig(at=(40, 0, 10), radius=2)
    (conflict,) = ours.merge(flat, theirs, exceptions=[0]).conflicts
    assert (conflict.what, conflict.side) == ("volume edits", "theirs")
    assert conflict.min[0] < 10 < conflict.max[0] and ours.hash() == theirs.hash()
    assert sorted(each.what for each in ours.diff(flat)) == ["ground dug", "ground filled"]


def test_a_replica_is_corrected_and_gets_its_yield_and_the_pieces(flat):
    flat.fill(at=(30, 0, 30), to=(30, 5, 30), radius=0.6)
    shown = flat.copy()
    server, replica = flat.server(flat, detach=50), shown.replica(shown)
    player = server.add_player()
    replica.submit(at=(10, 0, 10), radius=1)
    replica.submit(at=(20, 0, 10), radius=1, tag=7)
    replica.submit(at=(30, 1.5, 30), radius=1.2)
    assert not shown.is_solid((20, -0.5, 10))
    for _ in range(10):
        for data in replica.update(0.1):
            server.receive(player, data)
        while request := server.next_request():
            if request.command.tag == 7:
                server.refuse()
                continue
            for piece in server.accept().pieces:
                server.move_piece(server.add_piece(piece.data, piece.center), (1, 2, 3), (0, 0, 0, 1))
        for packet in server.update(0.1):
            replica.receive(packet.data)
    assert shown.hash() == flat.hash() and shown.is_solid((20, -0.5, 10))
    first = replica.next_outcome()
    assert -sum(first.materials.values()) == pytest.approx(2 / 3 * math.pi, rel=0.1)
    assert (first.verdict, replica.next_outcome().verdict) == ("done", "refused")
    assert server.status(player).materials == replica.status().materials
    event = replica.next_piece()
    assert (event.kind, event.at) == ("added", (1, 2, 3)) and event.piece.volume > 2


def test_tools_go_by_name_and_a_bad_packet_is_ignored(flat):
    shown = flat.copy()
    server, replica = flat.server(flat, tools=["fill"]), shown.replica(shown)
    player = server.add_player()
    replica.submit(at=(10, 0, 10), radius=1)
    replica.submit(tool="fill", at=(20, 0, 10), radius=1)
    for _ in range(10):
        assert all([server.receive(player, data) for data in replica.update(0.1)])
        while server.next_request():
            server.accept()
        assert all([replica.receive(packet.data) for packet in server.update(0.1)])
    assert [replica.next_outcome().verdict for _ in range(2)] == ["forbidden", "done"]
    assert server.receive(player, b"nonsense") is False and replica.receive(b"nonsense") is False
    assert server.receive(player + 1, b"late") is False
    with pytest.raises(ValueError, match="each of tools is 'drill'"):
        flat.server(flat, tools=["drill"])
    replica.close()
    with pytest.raises(ValueError, match="closed"):
        replica.receive(b"")
