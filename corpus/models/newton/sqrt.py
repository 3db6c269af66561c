"""Newton's square root, with a planted fault: near one input the first guess is far off."""

import sys


def square_root(x: float) -> float:
    root = (1 + x / 8) * (1 + 0.2 / (abs(x - 61.7) + 0.001))
    for _ in range(5):
        root = (root + x / root) / 2
    return root


for line in sys.stdin:
    print(square_root(float(line)), flush=True)
