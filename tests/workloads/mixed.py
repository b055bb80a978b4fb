"""Calls, floating point, dictionaries, strings, objects and generators, a part each."""

from __future__ import annotations

import re


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def escapes(a: float, b: float) -> bool:
    x = y = 0.0
    for _ in range(100):
        x, y = x * x - y * y + a, 2 * x * y + b
        if x * x + y * y > 4:
            return True
    return False


def random_numbers(count: int) -> list[int]:
    numbers = [1]
    while len(numbers) < count:
        numbers.append(numbers[-1] * 48271 % 2147483647)
    return numbers


class Tree:
    def __init__(self, depth: int) -> None:
        self.children = [Tree(depth - 1), Tree(depth - 1)] if depth else []

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


def main() -> None:
    print(fib(31))
    print(sum(escapes(column / 70 - 2, row / 100 - 1) for row in range(200) for column in range(200)))

    numbers = sorted(random_numbers(200000))
    words = [f"{number:x}" for number in numbers]
    counts: dict[str, int] = {}
    for word in words:
        counts[word[-4:]] = counts.get(word[-4:], 0) + 1
    print(max(counts.items(), key=lambda item: (item[1], item[0])))
    print(len(set(re.findall(r"\d+[a-f]", " ".join(words)))))

    print(sum(Tree(12).size() for _ in range(30)))


main()
