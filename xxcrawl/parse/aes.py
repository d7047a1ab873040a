"""AES-128 decryption in CBC mode (FIPS 197), for a look inside an HLS segment.

The host has no cryptography package, and the bundle can't hold a compiled one. It guards no secret.
"""

from __future__ import annotations

import functools

BLOCK = 16
_ROUNDS = 10
_UNSHIFTED = [(at - 4 * (at % 4)) % BLOCK for at in range(BLOCK)]
_COLUMN_TURNS = [[at - at % 4 + (at + turn) % 4 for at in range(BLOCK)] for turn in range(4)]


def decrypted(data: bytes, key: bytes, iv: bytes) -> bytes:
    """The whole blocks of `data`, with any padding left on. Each step works on all blocks at once."""
    blocks = len(data) // BLOCK
    state = data = data[: blocks * BLOCK]
    _, unsubstituted, products = _tables()
    first, *middle, last = (round_key * blocks for round_key in _round_keys(key))
    state = _xor(state, last)
    for round_key in reversed(middle):
        state = _xor(_moved(state, _UNSHIFTED).translate(unsubstituted), round_key)
        terms = (_moved(state.translate(table), turn) for table, turn in zip(products, _COLUMN_TURNS, strict=True))
        state = functools.reduce(_xor, terms)
    state = _xor(_moved(state, _UNSHIFTED).translate(unsubstituted), first)
    return _xor(state, (iv + data)[: len(data)])


def _round_keys(key: bytes) -> list[bytes]:
    substituted, constant, keys = _tables()[0], 1, [key]
    for _ in range(_ROUNDS):
        before, words = keys[-1], b""
        word = _xor((before[13:] + before[12:13]).translate(substituted), bytes([constant, 0, 0, 0]))
        for at in range(0, BLOCK, 4):
            word = _xor(word, before[at : at + 4])
            words += word
        keys.append(words)
        constant = _doubled(constant)
    return keys


@functools.cache
def _tables() -> tuple[bytes, bytes, list[bytes]]:
    """The S-box, its inverse, and the products that undo the mixing of a column."""
    powers = [1]
    while len(powers) < 255:
        powers.append(powers[-1] ^ _doubled(powers[-1]))
    logarithm = {power: exponent for exponent, power in enumerate(powers)}
    inverses = [0, *(powers[-logarithm[value]] for value in range(1, 256))]
    spread = [value ^ value << 1 ^ value << 2 ^ value << 3 ^ value << 4 for value in inverses]
    box = bytes((value ^ value >> 8 ^ 0x63) & 0xFF for value in spread)
    products = [
        bytes([0, *(powers[(logarithm[value] + logarithm[factor]) % 255] for value in range(1, 256))])
        for factor in (14, 11, 13, 9)
    ]
    return box, bytes(map(box.index, range(256))), products


def _doubled(value: int) -> int:
    return value << 1 ^ (0x11B if value & 0x80 else 0)


def _moved(blocks: bytes, sources: list[int]) -> bytes:
    moved = bytearray(len(blocks))
    for at, source in enumerate(sources):
        moved[at::BLOCK] = blocks[source::BLOCK]
    return bytes(moved)


def _xor(one: bytes, other: bytes) -> bytes:
    return (int.from_bytes(one, "big") ^ int.from_bytes(other, "big")).to_bytes(len(one), "big")
