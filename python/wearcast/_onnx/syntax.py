"""Questions about the tree that wearcast's parser makes of an expression."""

from collections.abc import Iterator

from .graph import Json

# The functions with more parameters than x, as in features/formula/syntax.cpp.
PARAMETERS = {
    "log": ("x", "base"),
    "round": ("x", "digits"),
    "ifelse": ("test", "yes", "no"),
    "when": ("x", "test"),
    "relevel": ("x", "ref"),
    "poly": ("x", "degree", "raw"),
    "cut": ("x", "breaks", "labels", "include.lowest", "right"),
    "qcut": ("x", "q", "labels", "right"),
}


def is_call(tree: Json, *functions: str) -> bool:
    return bool(tree["kind"] == "call" and tree["name"] in functions)


def arguments(call: Json) -> dict[str, Json]:
    """By parameter. Those without a name go, in order, to the parameters that were not named."""
    named = {part["keyword"]: part for part in call["arguments"] if part["keyword"]}
    free = [name for name in PARAMETERS.get(call["name"], ("x",)) if name not in named]
    return named | dict(zip(free, (part for part in call["arguments"] if not part["keyword"]), strict=False))


def is_set(call: Json, parameter: str, otherwise: bool) -> bool:
    given = arguments(call).get(parameter)
    return otherwise if given is None else bool(given["number"])


def is_input(tree: Json) -> bool:
    """Columns and history terms are the graph's inputs, under their titles."""
    return bool(tree["kind"] == "column" or tree["is_history"])


def inputs_in(tree: Json) -> Iterator[Json]:
    if is_input(tree):
        yield tree
    else:
        for part in tree["arguments"]:
            yield from inputs_in(part)


def members(tree: Json) -> list[Json]:
    return list(tree["arguments"]) if is_call(tree, "c") else [tree]


def spell(number: float) -> str:
    """As wearcast writes a number that stands for a category."""
    return repr(number + 0.0).removesuffix(".0")


def number_in(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
