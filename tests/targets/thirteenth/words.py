"""The names of the AWK target's files."""


def runner_name(alias):
    return f"{alias}_runner.awk"
