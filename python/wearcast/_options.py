"""Keyword arguments as the library's options, which src/frontend declares for the program too."""

import difflib
import functools
import inspect
import numbers
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _core

Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    name: str
    #: What the program's help calls its value, such as COLUMN.
    placeholder: str
    help: str
    repeats: bool

    @property
    def names_columns(self) -> bool:
        is_expression = self.name in ("formula", "where")
        return is_expression or "COLUMN" in self.placeholder or self.placeholder in ("A[,B]", "NAME,VALUE")


@functools.cache
def declared(function: str) -> dict[str, Option]:
    """A function's options, by their keywords."""
    return {option[0].replace("-", "_"): Option(*option) for option in _core.options(function)}


def check_keywords(caller: str, given: Iterable[str], known: Iterable[str]) -> None:
    for keyword in sorted(set(given).difference(known)):
        similar = difflib.get_close_matches(keyword, list(known), 1)
        hint = f" Did you mean {similar[0]!r}?" if similar else ""
        raise TypeError(f"{caller}() got an unexpected keyword argument {keyword!r}.{hint}")


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _word(keyword: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return (("off", "on") if keyword == "monotone_filter" else ("false", "true"))[int(value)]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | numbers.Real):
        return str(value)
    raise TypeError(f"{keyword} takes a word, a number, a path or a list of those, not {value!r}.")


def _text(keyword: str, value: Any) -> str:
    if not _is_several(value):
        return _word(keyword, value)
    separator = {"members": "+", "test_groups": "/"}.get(keyword, ",")
    return separator.join("" if part is None else _text(keyword, part) for part in value)


def _pairs(keyword: str, key: object, value: Any) -> list[str]:
    values = value if _is_several(value) else [value]
    if keyword == "grid":
        name = str(key).rpartition(".")[2]
        return [f"{str(key).replace('_', '-')}={','.join(_text(name, each) for each in values)}"]
    if keyword == "monotone":
        values = [{1: "+", -1: "-"}.get(each, each) for each in values]
    return [f"{key}={_text(keyword, each)}" for each in values]


def as_texts(function: str, options: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each option's name and value, as the command line would have them. None leaves one out."""
    known = declared(function)
    check_keywords(function, options, known)
    texts: list[tuple[str, str]] = []
    for keyword, value in options.items():
        if value is None:
            continue
        if hasattr(value, "columns"):
            raise TypeError(f"{keyword} takes no data frame. Save it, and give the file's path.")
        if type(value).__name__ == "Series" or (
            "COLUMN" in known[keyword].placeholder and _is_several(value)
        ):
            raise TypeError(f"{keyword} takes no column of values. Add that to the data, and give its name.")
        if isinstance(value, Mapping):
            value = [pair for item in value.items() for pair in _pairs(keyword, *item)]
        # With one join, a list of keys belongs to that.
        repeats = known[keyword].repeats and (keyword != "on" or _is_several(options.get("join")))
        values = value if repeats and _is_several(value) else [value]
        texts += [(known[keyword].name, _text(keyword, own)) for own in values]
    return texts


def describe(options: Mapping[str, Option]) -> str:
    """The section of a docstring that lists the options."""
    entries = []
    for keyword, option in options.items():
        text = re.sub(r"--([a-z][a-z0-9-]*)", lambda found: str(found[1]).replace("-", "_"), option.help)
        text = re.sub(r"\.[a-z-]+=", lambda found: found[0].replace("-", "_"), text)
        entries.append(f"{keyword}\n{textwrap.indent(textwrap.fill(text, 96), '    ')}")
    return "\n\nOptions\n-------\nDefaults are in brackets.\n\n" + "\n".join(entries)


def list_keywords(function: Callable[..., Any], keywords: Iterable[str]) -> None:
    """Shows the keywords in place of a function's **options, so that notebooks complete them."""
    signature = inspect.signature(function)
    *named, _ = signature.parameters.values()
    named += [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in keywords]
    vars(function)["__signature__"] = signature.replace(parameters=named)


def with_options(function: Function) -> Function:
    """Adds the options of the command of the same name to a function's signature and docstring."""
    named = inspect.signature(function).parameters
    options = {key: option for key, option in declared(function.__name__).items() if key not in named}
    function.__doc__ = inspect.cleandoc(function.__doc__ or "") + describe(options)
    list_keywords(function, options)
    return function
