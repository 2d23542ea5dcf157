"""Building a configured part from a name or a recipe such as `chain(pso(swarm=30), kmeans)`.

A recipe is parsed, never run: it holds only names, calls and literal values.
"""

import ast
import functools
import math
import warnings
from collections.abc import Sequence
from typing import Any

import attrs

from swarmkit.core.errors import unknown
from swarmkit.core.parameters import settable_fields
from swarmkit.registry.catalog import catalog

MOST_CHARACTERS, MOST_DEPTH, MOST_PARTS = 2_000, 12, 500


def build(kind: str, recipe: str, /, **parameters: Any) -> Any:
    """The optimizer, objective or handler of a recipe, with further parameters for its head."""
    return _Builder(kind).from_text(recipe, 0, (), parameters)


class _Builder:
    def __init__(self, kind: str) -> None:
        self.kind, self.built = kind, 0

    def from_text(
        self, recipe: str, depth: int, parts: Sequence[Any], parameters: dict[str, Any]
    ) -> Any:
        if len(recipe) > MOST_CHARACTERS:
            raise ValueError(f"a recipe may have {MOST_CHARACTERS} characters, not {len(recipe)}")
        text = " ".join(recipe.split())
        return self.from_node(text, _parse(text), depth, parts, parameters)

    def from_node(
        self,
        text: str,
        node: ast.expr,
        depth: int,
        parts: Sequence[Any],
        parameters: dict[str, Any],
    ) -> Any:
        self.built += 1
        if depth > MOST_DEPTH or self.built > MOST_PARTS:
            raise ValueError(f"a recipe may nest {MOST_DEPTH} deep and have {MOST_PARTS} parts")
        name, arguments, keywords = _split(text, node)
        inner = [self.from_node(text, each, depth + 1, (), {}) for each in arguments]
        given: dict[str, Any] = {}
        for keyword in keywords:
            if keyword.arg is None or keyword.arg in given:
                raise ValueError(
                    _pointing("give each parameter once, by name", text, keyword.col_offset)
                )
            given[keyword.arg] = self.value(text, keyword.value, depth + 1)
        try:
            return self.configure(name, depth, [*inner, *parts], given | parameters)
        except (TypeError, ValueError) as error:
            if depth == 0:
                raise
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(_pointing(str(error), text, node.col_offset)) from None

    def value(self, text: str, node: ast.expr, depth: int) -> Any:
        match node:
            case ast.Name(id=word):
                return {"inf": math.inf, "true": True, "false": False}.get(word, word)
            case ast.Call():
                return self.from_node(text, node, depth, (), {})
        try:
            return ast.literal_eval(node)
        except (ValueError, TypeError, OverflowError):
            message = "expected a number, a word, a list or a recipe"
            raise ValueError(_pointing(message, text, node.col_offset)) from None

    def configure(
        self, name: str, depth: int, parts: Sequence[Any], parameters: dict[str, Any]
    ) -> Any:
        entry = catalog().find(self.kind, name)
        offer = entry.offer
        if isinstance(offer, str):
            return self.from_text(offer, depth + 1, parts, parameters)
        fields = settable_fields(offer if isinstance(offer, type) else type(offer))
        known = {field.alias for field in fields if field.alias}
        for key in parameters.keys() - known:
            raise ValueError(f"{entry.name}: {unknown('parameter', key, known - {'parts'})}")
        if parts and "parts" not in known:
            raise ValueError(
                f"{entry.name} takes no other optimizers, and its parameters go by name"
            )
        if parts:
            parameters = {**parameters, "parts": tuple(parts)}
        if isinstance(offer, type):
            return offer(**parameters)
        return attrs.evolve(offer, **parameters) if parameters else offer


@functools.lru_cache(maxsize=256)
def _parse(text: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        column = (error.offset or len(text) + 1) - 1
        raise ValueError(_pointing(f"cannot read the recipe: {error.msg}", text, column)) from None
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
    message = "expected a name, or a call such as abc(colony=40)"
    raise ValueError(_pointing(message, text, node.col_offset))


def _pointing(message: str, text: str, column: int) -> str:
    start = max(0, column - 60)
    return f"{message}\n  {text[start : column + 30]}\n  {' ' * (column - start)}^"
