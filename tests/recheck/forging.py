"""Turns a function that alters a true certificate into a test of which check refuses it.

Each test runs on both re-checkers.
"""

from tests.recheck.support import certified, text_of


def assert_refused(rechecker, verdict, check):
    """Only recheck.py compares the text. Lean passes such a forgery, and must say so."""
    if (rechecker.name, check) == ("lean", "text"):
        assert verdict.leaves_the_text, verdict
    else:
        assert verdict.check == check, verdict


def forgery(rule, check, lean=None):
    """The function is handed the certificate. It may return an (old, new) edit to the text.

    `lean` is what the Lean re-checker says, where that differs.
    """

    def as_test(forge):
        def test(rechecker):
            text = text_of(rule)
            certificate = certified(text)
            if edit := forge(certificate):
                assert text.count(edit[0]) == 1
                text = text.replace(*edit)
            verdict = rechecker.on(certificate, text)
            assert_refused(rechecker, verdict, lean if lean and rechecker.name == "lean" else check)

        return test

    return as_test
