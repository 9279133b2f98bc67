"""Turns a function that alters a true certificate into a test of which check refuses it."""

from tests.recheck.support import certified, text_of, verdict_on


def forgery(rule, check):
    """The function is handed the certificate. It may return an (old, new) edit to the text."""

    def as_test(forge):
        def test():
            text = text_of(rule)
            certificate = certified(text)
            if edit := forge(certificate):
                assert text.count(edit[0]) == 1
                text = text.replace(*edit)
            verdict = verdict_on(certificate, text)
            assert verdict.check == check, verdict

        return test

    return as_test
