"""Building a configured part from a name or a recipe such as `chain(pso(swarm=30), kmeans)`.

A recipe is parsed, never run: it holds only names, calls and literal values.
"""

import ast
import functools
import math
import re
import warnings
from collections.abc import Sequence
from typing import Any

import attrs

from swarmkit.core.configured import configure
from swarmkit.registry.catalog import catalog

MOST_CHARACTERS, MOST_DEPTH, MOST_PARTS = 2_000, 12, 500

_WORDS = {"inf": math.inf, "true": True, "false": False}
_BREAKS = re.compile(r"[^\S ]")


def build(kind: str, recipe: str, /, **parameters: Any) -> Any:
    """The optimizer or other part of a recipe, with further parameters for its head."""
    return _Builder(kind).from_text(recipe, 0, parameters)


@attrs.define
class _Builder:
    kind: str
    built: int = 0

    def from_text(self, recipe: str, depth: int, parameters: dict[str, Any]) -> Any:
        if len(recipe) > MOST_CHARACTERS:
            raise ValueError(f"a recipe may have {MOST_CHARACTERS} characters, not {len(recipe)}")
        if not (text := _BREAKS.sub(" ", recipe).strip()):
            raise ValueError(f"the {self.kind}'s name is empty")
        node = ast.Name(text, col_offset=0) if catalog().claims(self.kind, text) else _parse(text)
        return self.from_node(text, node, depth, parameters)

    def from_node(self, text: str, node: ast.expr, depth: int, overrides: dict[str, Any]) -> Any:
        self.built += 1
        if depth > MOST_DEPTH or self.built > MOST_PARTS:
            limits = f"a recipe may nest {MOST_DEPTH} deep and have {MOST_PARTS} parts"
            raise ValueError(_pointing(limits, text, node))
        name, arguments, keywords = _split(text, node)
        parameters = self.parameters(text, arguments, keywords, depth + 1) | overrides
        try:
            offer = catalog().find(self.kind, name).offer
            if isinstance(offer, str):
                return self.from_text(offer, depth + 1, parameters)
            return configure(offer, parameters)
        except (TypeError, ValueError) as error:
            if not node.col_offset or str(error).endswith("^"):  # the head, or already shown
                raise
            mistake = TypeError if isinstance(error, TypeError) else ValueError
            raise mistake(_pointing(str(error), text, node)) from None

    def parameters(
        self, text: str, arguments: Sequence[ast.expr], keywords: Sequence[ast.keyword], depth: int
    ) -> dict[str, Any]:
        given: dict[str, Any] = {}
        if arguments:
            given["parts"] = tuple(self.from_node(text, each, depth, {}) for each in arguments)
        for keyword in keywords:
            if keyword.arg in (None, "parts", *given):
                message = "give any parts first, and then each parameter once, by name"
                raise ValueError(_pointing(message, text, keyword))
            given[str(keyword.arg)] = self.value(text, keyword.value, depth)
        return given

    def value(self, text: str, node: ast.expr, depth: int) -> Any:
        match node:
            case ast.Constant(value=None | bool() | int() | float() | str() as literal):
                return literal
            case ast.Name(id=word):
                return _WORDS.get(word, word)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Constant() | ast.Name() as size):
                if type(number := self.value(text, size, depth)) in (int, float):
                    return -number if isinstance(sign, ast.USub) else number
            case ast.List(elts=items) | ast.Tuple(elts=items) if depth <= MOST_DEPTH:
                return tuple(self.value(text, item, depth + 1) for item in items)
            case ast.Call(func=ast.Name(id=name)) if not catalog().claims(
                self.kind, name
            ) and catalog().claims("operator", name):
                return _Builder("operator", self.built).from_node(text, node, depth, {})
            case ast.Call():
                return self.from_node(text, node, depth, {})
        message = "expected a number, a word, a quoted string, a list or a recipe"
        raise ValueError(_pointing(message, text, node))


@functools.lru_cache(maxsize=256)
def _parse(text: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        column = (error.offset or len(text) + 1) - 1
        raise ValueError(_shown(f"cannot read the recipe: {error.msg}", text, column)) from None
    except (ValueError, RecursionError, MemoryError):
        raise ValueError("cannot read the recipe: it is not text of a sensible shape") from None


def _split(text: str, node: ast.expr) -> tuple[str, list[ast.expr], list[ast.keyword]]:
    """The name, parts and parameters of one term. `k-means(...)` parses as a subtraction."""
    prefix = ""
    match node:
        case ast.BinOp(left, ast.Sub(), right):
            words = ast.get_source_segment(text, left) or ""
            if words.replace("-", "_").isidentifier():
                prefix, node = f"{words}-", right
    match node:
        case ast.Name(id=name) | ast.Constant(value=str(name)):
            return prefix + name, [], []
        case ast.Call(func=ast.Name(id=name)):
            return prefix + name, node.args, node.keywords
    message = "expected a name, or a call with named parameters such as abc(colony=40)"
    raise ValueError(_pointing(message, text, node))


def _pointing(message: str, text: str, node: ast.expr | ast.keyword) -> str:
    return _shown(message, text, len(text.encode()[: node.col_offset].decode()))  # ast counts bytes


def _shown(message: str, text: str, column: int) -> str:
    start = max(0, column - 60)
    return f"{message}\n  {text[start : column + 30]}\n  {' ' * (column - start)}^"
