"""Plain writers of the five formats. An event is `(milliseconds, kind, row, col)`."""

import math
import struct

import numpy as np

BUTTONS = ["mv", "lc", "lr", "rc", "rr", "mc", "mr"]


def pack(fields, *values):
    return struct.pack(f">{fields}", *values)


def in_pixels(events, size=16):
    return [(time, kind, col * size + 5, row * size + 9) for time, kind, row, col in events]


def mine_list(layout, first=0):
    mines = np.argwhere(layout)[:, ::-1] + first
    return pack("BBH", *layout.shape[::-1], len(mines)) + bytes(mines.ravel().tolist())


def avf(layout, events, player, version=52, marks=False):
    codes = dict(zip(BUTTONS, (1, 3, 5, 9, 17, 33, 65), strict=True))
    rows, cols = layout.shape
    data = pack("B4xBBBH", version, 6, cols - 1, rows - 1, layout.sum())
    data += bytes((np.argwhere(layout) + 1).ravel().tolist())
    data += b"[z9" + bytes([17 if marks else 127, 80]) + b"[3|W9H9M9|1.1.2020|B9T99.99]qq"
    for time, kind, x, y in in_pixels(events):
        second, hundredths = time // 1000 + 1, time % 1000 // 10
        data += bytes([codes[kind], x >> 8, second & 255, x & 255])
        data += bytes([hundredths, y >> 8, second >> 8, y & 255])
    lines = [b"RealTime: 1.00", b"Skin: 1"] if version >= 47 else []
    return data + bytes(8) + b"\r".join([b"cs=" + b"\r\xff" * 8, *lines, player, b"A"])


def rmv(layout, events, player, version=2, mode=0, flags=(), size=24, end=16):
    left, top, size = (12, 56, 16) if version == 1 else (0, 0, size)
    stream = b""
    for time, kind, x, y in in_pixels(events[1:], size):  # the first press is not recorded
        stream += pack("BIhh", BUTTONS.index(kind) + 1, time << 8, x + left, y + top)
        stream += bytes([9, 0, 0]) + (bytes([28, 0, 0xF1]) if version == 2 else b"")
    early = pack("H", len(flags)) + bytes(n for row, col in flags for n in (col, row))
    sections = [
        b"banner",
        pack("HB", 1, len(player)) + player,
        bytes(4) + mine_list(layout),
        early if flags else b"",
        bytes([0, 0, mode, 3]) + (b"" if version == 1 else bytes([0, 0, size])),
    ]
    sections = [b"\n\n", *sections] if version == 1 else [*sections, bytes(2)]
    sections += [stream + bytes([end, 0, 0, 0]), bytes(18)]
    head = b"*rmv" + pack("H", version) + bytes(4 if version == 1 else 6)
    return head + pack("6HIH", *map(len, sections)) + b"".join(sections)


def evf(layout, events, player, version=4, mode=0, toggles=False, summary=0, settings=0):
    def code(kind):
        return 10 + "lrm".index(kind[0]) if toggles and kind != "mv" else BUTTONS.index(kind) + 1

    data = bytes([version, summary]) + bytes([settings] * (version >= 3))
    data += pack("BBHBHH", *layout.shape, layout.sum(), 20, mode, 0)
    bitmap, events = np.packbits(layout).tobytes(), in_pixels(events, 20)
    if version < 4:
        data += bytes(3) + b"program\0" + player + bytes(7 if version >= 2 else 6) + bitmap
        data += b"".join(pack("IHH", code(kind) << 24 | time, x, y) for time, kind, x, y in events)
        return data + bytes(33)
    data += bytes(22) + b"program\0" + player + bytes(3) + pack("H", 2) + b"id" + bitmap + bytes(2)
    for before, (time, kind, x, y) in zip([(0, "", 0, 0), *events], events, strict=False):
        wait, rest = divmod(time - before[0], 200)
        data += pack("BH", 255, 200 * wait) if wait else b""
        data += pack("BBhh", code(kind), rest, x - before[2], y - before[3])
    return data + pack("BH", 0, 3) + b"sum"


def samples(events):
    held = set()
    for time, kind, x, y in in_pixels(events):
        if kind != "mv":
            held ^= {kind[0]}
        yield time, [button in held for button in "lmr"], x, y


def shuffled(plain, key, length):
    a, b = math.sqrt(key), math.sqrt(key + 1000)
    c, d = math.sqrt(a + 1000), math.sqrt(b + 1000)
    waves = [math.cos(c + 1000), math.sin(b**0.5), math.cos(c), math.sin(a**0.5 + 1000)]
    digits = "".join(f"{abs(wave):.8f}"[2:] for wave in [*waves, math.cos(d), math.sin(d)][:length])
    places = sorted(range(8 * length), key=digits.__getitem__)
    return sum((plain >> n & 1) << place for n, place in enumerate(places)).to_bytes(
        length, "little"
    )


def mvf(layout, events, player, year=b"7", mode=1, key=4321):
    is_097 = year == b"5"
    data = (b"\x11M".ljust(27) + year).ljust(74 if is_097 else 71) + bytes(8) + bytes([mode])
    data += bytes(14 if is_097 else 4) + mine_list(layout, 1) + bytes([len(player)]) + player
    data += pack("H", key) + len(events).to_bytes(3)
    for time, (left, middle, right), x, y in samples(events):
        plain = right | middle << 1 | left << 2
        if is_097:
            plain |= y << 3 | x << 12 | time % 1000 // 10 << 21 | time // 1000 << 28
        else:
            plain |= y + 32 << 3 | x + 32 << 14 | time << 25
        data += shuffled(plain, key, 5 if is_097 else 6)
    return data + bytes(32)


def old_mvf(layout, events, player):
    data = mine_list(layout) + bytes(2)
    for time, (left, middle, right), x, y in samples(events[:-1]):
        data += pack("BBBHHx", time // 1000, time % 1000 // 10, left + 2 * middle + 4 * right, x, y)
    end = events[-1][0]
    return data + pack("HB", end // 1000, end % 1000 // 10) + player.ljust(100) + b"\0%20s\0" % b""


def rawvf(layout, events, player=b"", header="RawVF_Version: Rev5"):
    lines = [header, f"WIDTH: {layout.shape[1]} ", f"Height: {len(layout)}"]
    lines += [f"Mines: {layout.sum()}", "", "Board:"]
    lines += ["".join("0*"[int(cell)] for cell in row) for row in layout] + ["Events:", "0.0 start"]
    for time, kind, x, y in in_pixels(events):
        lines += [f"{time / 1000:.3f} {kind} {x // 16 + 1} {y // 16 + 1} ({x} {y}) (l)", "flag 3 4"]
    return b"Player: %s\r\n%s\r\n" % (player, "\r\n".join(lines).encode())
