"""Check the keys of 100,000 questions against python-sat: `python -m benchmarks.check_keys`."""

from minesweeper_np import language
from tests.language.sat import wrong_keys

SETS = [  # count, shape, mines and options
    (30_000, (6, 6), 7, {"ask": "safe"}),
    (20_000, (6, 6), 7, {"ask": "mines"}),
    (20_000, (9, 9), 10, {"ask": "safe", "total": False}),
    (10_000, (8, 8), 14, {"ask": "mines", "total": False, "form": "json"}),
    (10_000, (8, 8), 14, {"ask": "move", "difficulty": (2, None)}),
    (7_000, (9, 9), 10, {"ask": "move"}),
    (2_000, (8, 8), 14, {"ask": "move", "difficulty": (4, None)}),
    (1_000, (6, 6), 7, {"ask": "guess"}),
]

if __name__ == "__main__":
    errors = 0
    for seed, (count, shape, mines, options) in enumerate(SETS):
        asked = language.questions(count, shape, mines, seed=seed, proofs=False, **options)
        errors += len(wrong := wrong_keys(asked))
        print(f"{len(wrong)} wrong of {count:,} on {shape} with {mines}, {options}", flush=True)
    raise SystemExit(errors > 0)
