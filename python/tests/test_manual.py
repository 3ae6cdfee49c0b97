import doctest

from conftest import PROJECT

import selftime


def test_the_examples_print_what_they_show(monkeypatch):
    monkeypatch.chdir(PROJECT)
    for results in (
        doctest.testfile("docs/python.md", module_relative=False, encoding="utf-8"),
        doctest.testmod(selftime),
    ):
        assert results.attempted > 0
        assert results.failed == 0
