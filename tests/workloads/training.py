"""Trains a profile of CPython on other work than mixed.py's: parts of its library, applied to their own source."""

import ast
import difflib
import pprint
import textwrap
import tokenize

with open(difflib.__file__, encoding="utf-8") as file:
    source = file.read()
lines = source.splitlines(keepends=True)

tree = ast.parse(source)
print(len(list(difflib.unified_diff(lines, ast.unparse(tree).splitlines(keepends=True)))))
print(len(pprint.pformat([vars(node) for node in ast.walk(tree)][:500])))
print(len(textwrap.wrap(source)))

names = sorted({token.string for token in tokenize.generate_tokens(iter(lines).__next__) if token.type == tokenize.NAME})
print(sum(difflib.SequenceMatcher(None, a, b).ratio() ** 2 for a in names[:100] for b in names[-100:]))
