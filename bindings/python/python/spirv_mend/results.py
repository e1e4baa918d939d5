"""The parts of a result. Their fields are those of the JSON report, in the manual's reports.md."""

import json
from dataclasses import dataclass, field, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

T = TypeVar("T")


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    column: int


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. `code` is stable, and `message` is for people."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    subject: str | None
    location: Location | None
    function: str | None
    kernels: list[str]
    instruction: str | None
    notes: list[str]
    help: str | None
    fixable: bool


@dataclass(frozen=True)
class Rewrite:
    """One change to a module."""

    action: str
    rule: str
    subject: str
    location: Location | None
    function: str | None


@dataclass(frozen=True)
class Fixed:
    """A mended module. `text` has the warnings and a summary, and `json` the report."""

    binary: bytes = field(repr=False)
    rewrites: list[Rewrite]
    diagnostics: list[Diagnostic]
    validated: bool
    text: str = field(repr=False)
    json: str = field(repr=False)


@dataclass(frozen=True)
class Verdict:
    """Whether a kernel runs on the device: "as-it-is", "after-fix" or "never"."""

    name: str
    runs: str
    causes: list[str]


@dataclass(frozen=True)
class Checked:
    """The faults of a module. It is true if none of them is an error."""

    ok: bool
    diagnostics: list[Diagnostic]
    validated: bool
    verdicts: list[Verdict]
    text: str = field(repr=False)
    json: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Argument:
    name: str | None
    type: str


@dataclass(frozen=True)
class Varying:
    """An input or an output of a shader."""

    location: int | None
    name: str | None
    type: str


@dataclass(frozen=True)
class Kernel:
    """An entry point: a kernel or a shader."""

    name: str
    demangled: str
    stage: str
    workgroup_size: list[int | None] | None
    workgroup_size_ids: list[int | None] | None
    modes: list[str]
    arguments: list[Argument]
    inputs: list[Varying]
    outputs: list[Varying]


@dataclass(frozen=True)
class Binding:
    set: int | None
    binding: int | None
    kind: str
    name: str | None
    type: str
    count: int | None
    size: int | None
    access: str


@dataclass(frozen=True)
class Member:
    name: str | None
    type: str
    offset: int | None


@dataclass(frozen=True)
class PushConstants:
    name: str | None
    size: int | None
    members: list[Member]


@dataclass(frozen=True)
class SpecConstant:
    id: int
    name: str | None
    type: str
    default: bool | int | float | str | None


@dataclass(frozen=True)
class Import:
    name: str
    called: bool
    supplier: str | None


@dataclass(frozen=True)
class Description:
    """What a module holds. `rewrites` and `diagnostics` are those that `fix` would give."""

    size: int
    version: str
    producer: str
    kernels: list[Kernel]
    bindings: list[Binding]
    push_constants: list[PushConstants]
    spec_constants: list[SpecConstant]
    capabilities: list[str]
    extensions: list[str]
    imports: list[Import]
    markers: list[str]
    copy_memory_sized: int
    rewrites: list[Rewrite]
    diagnostics: list[Diagnostic]
    json: str = field(repr=False)


def _load(kind: type[T], report: str, **others: object) -> T:
    """The one module of a report, as a value of this class."""
    document = json.loads(report)
    (module,) = document["modules"]
    others |= {"ok": document["ok"], "diagnostics": module["findings"], "json": report}
    return cast(T, _typed(kind, {"verdicts": []} | module | others))


def _typed(kind: Any, value: Any) -> Any:
    if get_origin(kind) is UnionType:
        return None if value is None else _typed(get_args(kind)[0], value)
    if get_origin(kind) is list:
        return [_typed(get_args(kind)[0], item) for item in value]
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{it.name: _typed(it.type, value[it.name]) for it in fields(kind)})
    return value
