"""Lowers the LLVM intrinsics in a SPIR-V module, and mends what producers get wrong.

    mended = spirv_mend.fix(data, strip="hints").binary

Each function takes the bytes of one module, and lets other threads run while it works. The options
have the names and the defaults of the command line's.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from . import _native
from .results import Checked, Description, Diagnostic, Fixed, Location, Rewrite, _load

__all__ = [
    "Checked",
    "Description",
    "Diagnostic",
    "Error",
    "Fixed",
    "Location",
    "Rewrite",
    "check",
    "disassemble",
    "fix",
    "inspect",
]
__version__ = _native.VERSION

_Bytes = bytes | bytearray | memoryview
_Names = str | Iterable[str]
_Validate = Literal["strict", "new", "off"]
_Kind = Literal["malformed", "unsupported", "invalid", "rewrite", "usage", "tool"]


class Error(Exception):
    """Why there is no result. `diagnostics` has every fault, and `json` the report."""

    def __init__(self, kind: _Kind, text: str, json: str) -> None:
        super().__init__(kind, text, json)
        self.kind = kind
        self.json = json
        self.diagnostics = _load(Checked, json, text=text).diagnostics

    def __str__(self) -> str:
        return str(self.args[1])


def fix(
    data: _Bytes,
    *,
    erase: _Names = (),
    fold: Mapping[str, bool | int | float | str | None] | None = None,
    rename: Mapping[str, str] | None = None,
    keep: _Names = (),
    trap_on: _Names = (),
    math: Literal["opencl", "hipstdpar"] = "opencl",
    trap: Literal["report", "stop", "unreachable"] = "report",
    expand: _Names = (),
    strip: _Names = (),
    only_kernel: _Names = (),
    drop_unsupported: bool = False,
    rename_kernel: Mapping[str, str] | None = None,
    no_repair: _Names = (),
    max_version: str | None = None,
    lower_version: str | None = None,
    forbid: _Names = (),
    device: str | os.PathLike[str] | None = None,
    device_name: str | None = None,
    validate: _Validate | None = None,
    spirv_val: str | os.PathLike[str] | None = None,
    target_env: str | None = None,
    spirv_val_timeout: int | None = None,
    relax_block_layout: bool = False,
    uniform_buffer_standard_layout: bool = False,
    scalar_block_layout: bool = False,
    workgroup_scalar_block_layout: bool = False,
    skip_block_layout: bool = False,
    allow_localsizeid: bool = False,
    allow_offset_texture_operand: bool = False,
) -> Fixed:
    """Lowers the markers of a module and mends its defects, or raises `Error`.

    spirv-val judges the result if it can be found. With `validate="off"`, no process is started.
    """
    options = _options(locals())
    with _errors():
        binary, text, report = _native.fix(_bytes(data), options)
    return _load(Fixed, report, binary=binary, text=text)


def check(
    data: _Bytes,
    *,
    allow_import: _Names = (),
    max_version: str | None = None,
    forbid: _Names = (),
    device: str | os.PathLike[str] | None = None,
    device_name: str | None = None,
    validate: _Validate | None = None,
    spirv_val: str | os.PathLike[str] | None = None,
    target_env: str | None = None,
    spirv_val_timeout: int | None = None,
    relax_block_layout: bool = False,
    uniform_buffer_standard_layout: bool = False,
    scalar_block_layout: bool = False,
    workgroup_scalar_block_layout: bool = False,
    skip_block_layout: bool = False,
    allow_localsizeid: bool = False,
    allow_offset_texture_operand: bool = False,
) -> Checked:
    """Finds every fault of a module, and tells which of them `fix` would cure.

    It raises `Error` if the bytes are no module, or if spirv-val is missing and `validate` is not
    "off".
    """
    options = _options(locals())
    with _errors():
        text, report = _native.check(_bytes(data), options)
    return _load(Checked, report, text=text)


def inspect(data: _Bytes) -> Description:
    """Tells what a module holds. It starts no validator."""
    with _errors():
        return _load(Description, _native.inspect(_bytes(data)))


def disassemble(data: _Bytes, *, names: bool = False, function: str | None = None) -> str:
    """Text that spirv-as reads: the module, or the functions with `function` in their name."""
    with _errors():
        return _native.disassemble(_bytes(data), names, function)


def _bytes(data: _Bytes) -> bytes:
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def _options(arguments: dict[str, Any]) -> list[tuple[str, str]]:
    """Keyword arguments as the command line spells them."""
    given = ((name, value) for name, value in arguments.items() if name != "data")
    return [(name.replace("_", "-"), word) for name, value in given for word in _words(value)]


def _words(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={_constant(item)}" for name, item in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(item) for item in value]
    return [] if value is None else [_constant(value)]


def _constant(value: object) -> str:
    return (
        "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except _native.Failure as failure:
        raise Error(*failure.args) from None
