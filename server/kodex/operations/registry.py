"""Declaring operations. A tool's schema and its page in the docs derive from the function."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, TypeVar

from kodex.operations import tools
from kodex.operations.context import Context
from kodex.operations.parameters import PROJECT_DIR, Parameter, parameters_of
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.errors import UsageError

#: A schema, or any tool's result on its way out. Each tool declares its own as a TypedDict.
Json = dict[str, object]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", bound=Mapping[str, object] | str)
Function = Callable[Concatenate[Context, Arguments], Result]

#: What `kodex serve` lists unless asked for all: clients cap the tools of all servers together.
CORE_TOOLS = (
    "recall_for_task",
    "notes_for",
    "get_knowledge",
    "learn",
    "review_notes",
    "validate_knowledge",
    "mark_obsolete",
    "analyze_change",
    "why",
    "knowledge_context",
    "search_knowledge",
    "semantic_search",
    "get_node",
    "find_callers",
    "find_callees",
    "index_project",
    "more_tools",
)


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    writes: bool
    early: Stage | None

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def summary(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or "").partition("\n")[0]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*parameters_of(self.function), PROJECT_DIR)

    @property
    def input_schema(self) -> Json:
        schema: Json = {
            "type": "object",
            "properties": {parameter.name: parameter.schema for parameter in self.parameters},
        }
        if required := [parameter.name for parameter in self.parameters if parameter.required]:
            schema["required"] = required
        return schema


_declared: dict[str, Operation] = {}


def operation(
    *, writes: bool = False, early: Stage | None = None
) -> Callable[[Function[Arguments, Result]], Function[Arguments, Result]]:
    """In `tools/`, and only there, this declares a tool. `writes` means it changes stored data.

    `early` lets it answer from an incomplete index, after a brief wait for that stage.
    """

    def declare(function: Function[Arguments, Result]) -> Function[Arguments, Result]:
        if function.__module__.startswith(f"{tools.__name__}."):
            _declared[function.__name__] = Operation(function, writes, early)
        return function

    return declare


@cache
def all_operations() -> dict[str, Operation]:
    for module in pkgutil.iter_modules(tools.__path__):
        import_module(f"{tools.__name__}.{module.name}")
    return dict(sorted(_declared.items()))


def core_operations() -> list[Operation]:
    return [all_operations()[name] for name in CORE_TOOLS]


def find_operation(name: str) -> Operation:
    if name not in all_operations():
        close = get_close_matches(name, all_operations(), n=3)
        hint = f"Did you mean {' or '.join(close)}? " if close else ""
        raise UsageError(f"There is no tool {name!r}. {hint}`more_tools` lists them all.")
    return all_operations()[name]
