"""A program for VizTracer to record: `queens.py ROUNDS` solves the eight queens so often."""

import sys


def attacks(queen: int, column: int, distance: int) -> bool:
    return queen == column or abs(queen - column) == distance


def is_safe(queens: list[int], column: int) -> bool:
    row = len(queens)
    return not any(attacks(queen, column, row - above) for above, queen in enumerate(queens))


def solve(queens: list[int], size: int) -> int:
    if len(queens) == size:
        return 1
    return sum(solve([*queens, at], size) for at in range(size) if is_safe(queens, at))


if __name__ == "__main__":
    for _ in range(int(sys.argv[1])):
        solve([], 8)
