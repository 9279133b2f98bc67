"""Small DMN models, as text."""

from xml.sax.saxutils import escape

NAMESPACE = "https://www.omg.org/spec/DMN/20191111/MODEL/"


def text(tag, content, attributes=""):
    return (
        f"<{tag} {attributes}><text>{escape(content)}</text></{tag}>" if content is not None else ""
    )


def reads(name, type_="number", allowed=None):
    expression = text("inputExpression", name, f'typeRef="{type_}"')
    return f"<input>{expression}{text('inputValues', allowed)}</input>"


def gives(name, allowed=None, default=None):
    details = text("outputValues", allowed) + text("defaultOutputEntry", default)
    return f'<output name="{name}">{details}</output>'


def decision(inputs, outputs, rules, policy="UNIQUE", name="Fee", requires=()):
    entries = "".join(
        "<rule>"
        + "".join(text("inputEntry", entry) for entry in rule[: len(inputs)])
        + "".join(text("outputEntry", entry) for entry in rule[len(inputs) :])
        + "</rule>"
        for rule in rules
    )
    hit, _, aggregator = policy.partition(":")
    aggregation = f'aggregation="{aggregator}"' * bool(aggregator)
    columns = "".join([*inputs, *outputs])
    table = f'<decisionTable hitPolicy="{hit}" {aggregation}>{columns}{entries}</decisionTable>'
    return with_logic(name, table, requires)


def with_logic(name, logic, requires=()):
    required = "".join(
        f'<informationRequirement><requiredDecision href="#id_{each}"/></informationRequirement>'
        for each in requires
    )
    return f'<decision id="id_{name}" name="{name}">{required}{logic}</decision>'


def formula(name, content, requires=()):
    return with_logic(name, text("literalExpression", content), requires)


def given(name, type_):
    return f'<inputData name="{name}"><variable name="{name}" typeRef="{type_}"/></inputData>'


def model(*parts):
    return f'<definitions xmlns="{NAMESPACE}" name="m">{"".join(parts)}</definitions>'
