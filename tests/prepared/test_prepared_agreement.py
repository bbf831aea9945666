"""Agreement and sealing with a table give the ladder's bytes, and the node makes the same table."""

import pytest

import motecurve
from tests.edwards import torsion_of
from tests.nodes import TYPICAL, avr_filler, node_for, on, produce
from tests.prepared.prepared_cases import (
    HOST,
    MONTGOMERY,
    both_curves,
    call,
    every_size,
    keys_without_a_table,
    table_of,
    u_bytes,
)
from tools.curves import CURVE25519
from tools.interface import CONTEXT_SIZES, Status
from tools.operations._sealing import HpkeSession
from tools.simulate import Buffer, Build, Flash, Node, Prepared, Secret, source_file

PEER = CURVE25519.agree(bytes(range(32)))
# An eighth of each clamped secret is least, greatest, even or odd, or has alternating bits.
EDGE_SECRETS = [
    bytes([low]) + bytes([filling]) * 31
    for low in (0, 8, 0xF0, 0xF8)
    for filling in (0, 0x55, 0xFF)
]


def agree(name, secret, table):
    return produce(HOST, f"mcv_{name}_prepared", 32, Secret(secret), Prepared(table))


@both_curves
@every_size
def test_every_torsion_part_gives_the_ladders_bytes(name, size, rng):
    curve = MONTGOMERY[name]
    point = curve.multiply(rng.randrange(curve.order), curve.base)
    for torsion in torsion_of(curve):
        peer = u_bytes(curve, curve.add(point, torsion))
        secrets = [rng.randbytes(32) for _ in range(3)] + EDGE_SECRETS * (torsion == (0, 1))
        for secret in secrets:
            assert agree(name, secret, table_of(name, peer, size)) == curve.agree(secret, peer)


@both_curves
def test_a_key_may_have_its_top_bit_set_or_exceed_p(name, rng):
    curve, secret = MONTGOMERY[name], rng.randbytes(32)
    for u in curve.base_u + 2**255, curve.base_u + curve.field.p:
        peer = u.to_bytes(32, "little")
        assert agree(name, secret, table_of(name, peer)) == curve.agree(secret)
        assert produce(HOST, "mcv_prepared_public_key", 32, Prepared(table_of(name, peer))) == peer
        assert prepare(name, peer, 1632) == table_of(name, peer)


@on(TYPICAL)
def test_the_large_table_at_the_top_of_flash_in_short_steps(build, rng):
    start, step, finish = calls = [f"mcv_x25519_prepared_{s}" for s in ("start", "step", "finish")]
    node, secret = node_for(build, *calls), rng.randbytes(32)
    context, shared = Buffer(CONTEXT_SIZES["mcv_x25519_prepared_context"]), Buffer(32)
    runs = [node.call(start, context, Secret(secret), Prepared(table_of("x25519", PEER, "large")))]
    while len(runs) == 1 or runs[-1].value == Status.AGAIN:
        runs.append(node.call(step, context))
    assert max(run.cycles for run in runs) <= 100_000
    assert node.call(finish, shared, context).value == Status.OK
    assert shared.data == CURVE25519.agree(secret, PEER)


@pytest.mark.parametrize("small", [False, True])
def test_an_exported_header_across_64_kb_on_avr(small, rng):
    program = motecurve.prepared_header(motecurve.PublicKey("x25519", PEER), "gateway")
    program += """int agree(uint8_t *shared, const uint8_t *secret) {
        return mcv_x25519_prepared(shared, secret, MCV_PREPARED(gateway));
    }"""
    sources = [avr_filler(63_000), source_file("gateway.c", program)]
    node = Node(Build("atmega2560", small=small), ["agree", "filler"], sources)
    assert 0x10000 - 4000 < node.symbols["gateway"] < 0x10000
    shared, secret = Buffer(32), rng.randbytes(32)
    assert node.call("agree", shared, Secret(secret)).value == Status.OK
    assert shared.data == CURVE25519.agree(secret, PEER)


# ---- Preparing on the node ----


def prepare(name, key, capacity):
    """The whole buffer, or the error once the buffer and the handle are seen to be zeros."""
    handle, table = Buffer(8), Buffer(capacity)
    status = call(f"mcv_{name}_prepare", handle, table, capacity, key)
    if status == Status.OK:
        return table.data
    assert not any(handle.data + table.data)
    return status


@both_curves
@pytest.mark.parametrize(
    ("size", "capacities"),
    [("small", (1632, 4703)), ("medium", (4704, 12383)), ("large", (12384, 20000))],
)
def test_the_node_makes_the_largest_of_the_gateways_tables_that_fits(name, size, capacities):
    curve = MONTGOMERY[name]
    for capacity, torsion in zip(capacities, torsion_of(curve), strict=False):
        key = u_bytes(curve, curve.add(curve.multiply(capacity, curve.base), torsion))
        assert prepare(name, key, capacity) == table_of(name, key, size).ljust(capacity, b"\xa5")


@both_curves
def test_the_node_refuses_what_the_gateway_does(name):
    for key, _ in keys_without_a_table(MONTGOMERY[name]):
        assert prepare(name, key, 1632) == Status.PUBLIC_KEY
    for capacity in 1, 1631:
        assert prepare(name, MONTGOMERY[name].agree(bytes(32)), capacity) == Status.CAPACITY


REPAIRING = """
#include "motecurve.h"

static uint32_t *watched;
static int looks, accepted;

/* Each yield stands for a power cut, after which the node would use the table as it is. */
void mcv_yield(void) {
    static const uint8_t secret[32];
    uint8_t shared[32];
    uint32_t *table = watched;
    if (table != NULL) {
        watched = NULL;
        looks++;
        accepted += mcv_x25519_prepared(shared, secret, MCV_PREPARED(table)) == MCV_OK;
        watched = table;
    }
}

/* The new key lies in the old table. */
int pair_again(uint8_t *shared, uint32_t *table, const uint8_t *secret) {
    mcv_prepared peer;
    watched = table;
    const int status = mcv_x25519_prepare(&peer, table, 1632, (const uint8_t *)table + 40);
    watched = NULL;
    return status || accepted || looks < 300 || mcv_x25519_prepared(shared, secret, peer);
}
"""


IN_FRAM = """
#include "motecurve.h"

int pair(uint8_t *shared, uint32_t *table, const uint8_t *key, const uint8_t *secret) {
    mcv_prepared peer;
    const int status = mcv_x25519_prepare(&peer, table, 4704, key);
    return status != MCV_OK ? status : mcv_x25519_prepared(shared, secret, peer);
}
"""


def test_a_node_prepares_into_fram_a_table_larger_than_its_ram():
    node = Node(Build("fr5969"), ["pair"], [source_file("in_fram.c", IN_FRAM)])
    shared, secret = Buffer(32), bytes(range(32))
    run = node.call("pair", shared, Flash(bytes(4704)), PEER, secret, writes_fram=True)
    assert (run.value, shared.data) == (Status.OK, CURVE25519.agree(secret, PEER))


def test_a_table_is_refused_until_it_is_finished(rng):
    node = Node(HOST, ["pair_again"], [source_file("repairing.c", REPAIRING)])
    old = table_of("x25519", CURVE25519.agree(bytes(32)))
    shared, table, secret = Buffer(32), Buffer(old[:40] + PEER + old[72:]), rng.randbytes(32)
    assert node.call("pair_again", shared, table, secret).value == 0
    assert shared.data == CURVE25519.agree(secret, PEER)


# ---- HPKE's kept keys ----


def test_kept_keys_serve_many_starts_of_either_kind_but_only_their_own_recipient(rng):
    table, secret = Prepared(table_of("x25519", PEER)), rng.randbytes(32)
    kept = Buffer(CONTEXT_SIZES["mcv_hpke_auth_keys"])
    sender = Buffer(CONTEXT_SIZES["mcv_hpke_sender"])

    def start(ephemeral, *recipient):
        function = "mcv_hpke_sender_start_kept" + "_prepared" * len(recipient)
        return call(function, sender, *recipient, kept, Buffer(ephemeral), b"app", 3)

    for keep, recipient in ("mcv_hpke_auth_keep", PEER), ("mcv_hpke_auth_keep_prepared", table):
        assert call(keep, kept, recipient, secret) == Status.OK
        for tables in (), (table,), ():
            ephemeral = rng.randbytes(32)
            assert start(ephemeral, *tables) == Status.OK
            frame = produce(HOST, "mcv_hpke_seal", 54, 54, sender, b"hi", 2, None, 0)
            assert frame == HpkeSession(PEER, ephemeral, b"app", secret).frame(0, b"hi")

    another = Prepared(table_of("x25519", CURVE25519.agree(bytes(32))))
    assert start(secret, another) == Status.PUBLIC_KEY
    assert not any(sender.data)
    assert start(bytes(32)) == start(bytes(32), table) == Status.SECRET_KEY
    assert call("mcv_hpke_auth_keep", kept, bytes(32), secret) == Status.PUBLIC_KEY
    assert not any(kept.data)
    assert start(secret) == start(secret, table) == Status.STATE
