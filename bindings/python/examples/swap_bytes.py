"""A tiny producer. It writes a marker for `llvm.bswap`, has it lowered, and runs the kernel.

    python swap_bytes.py [FOLDER]

It needs PyOpenCL and a device that takes SPIR-V. FOLDER gets the module, before and after.
"""

import struct
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import spirv_mend

# fmt: off
STRING, EXT_INST_IMPORT, EXT_INST, MEMORY_MODEL, ENTRY_POINT, CAPABILITY = 7, 11, 12, 14, 15, 17
TYPE_VOID, TYPE_INT, TYPE_POINTER, TYPE_FUNCTION = 19, 21, 32, 33
FUNCTION, FUNCTION_PARAMETER, FUNCTION_END, LOAD, STORE, LABEL, RETURN = 54, 55, 56, 61, 62, 248, 253
# fmt: on
ADDRESSES, KERNEL, PHYSICAL64, OPENCL, CROSS_WORKGROUP = 4, 6, 2, 2, 5
MARKED_CALL = 1


def instruction(opcode: int, *operands: int | str) -> bytes:
    body = b"".join(
        struct.pack("<I", it) if isinstance(it, int) else it.encode() + bytes(4 - len(it) % 4)
        for it in operands
    )
    return struct.pack("<HH", opcode, 1 + len(body) // 4) + body


def produce() -> bytes:
    """`kernel void swap(global uint *word) { *word = __builtin_bswap32(*word); }`"""
    markers, name, void, uint, pointer, signature, kernel, word, entry, old, new = range(1, 12)
    header = struct.pack("<5I", 0x07230203, 0x10000, 0, 12, 0)
    code = [
        instruction(CAPABILITY, ADDRESSES),
        instruction(CAPABILITY, KERNEL),
        instruction(EXT_INST_IMPORT, markers, "spirv-mend.marker.1"),
        instruction(MEMORY_MODEL, PHYSICAL64, OPENCL),
        instruction(ENTRY_POINT, KERNEL, kernel, "swap"),
        instruction(STRING, name, "llvm.bswap.i32"),
        instruction(TYPE_VOID, void),
        instruction(TYPE_INT, uint, 32, 0),
        instruction(TYPE_POINTER, pointer, CROSS_WORKGROUP, uint),
        instruction(TYPE_FUNCTION, signature, void, pointer),
        instruction(FUNCTION, void, kernel, 0, signature),
        instruction(FUNCTION_PARAMETER, pointer, word),
        instruction(LABEL, entry),
        instruction(LOAD, uint, old, word),
        # The marker: the name of what is called, and then the arguments.
        instruction(EXT_INST, uint, new, markers, MARKED_CALL, name, old),
        instruction(STORE, word, new),
        instruction(RETURN),
        instruction(FUNCTION_END),
    ]
    return header + b"".join(code)


def run(module: bytes, number: int) -> int:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    word = np.array([number], dtype=np.uint32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=word)
    cl.Kernel(cl.Program(context, module).build(), "swap")(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, word, buffer)
    return int(word[0])


def main() -> None:
    marked = produce()
    fixed = spirv_mend.fix(marked)
    print(fixed.text)
    for folder in map(Path, sys.argv[1:]):
        (folder / "marked.spv").write_bytes(marked)
        (folder / "fixed.spv").write_bytes(fixed.binary)
    print(f"0x12345678 becomes {run(fixed.binary, 0x12345678):#x}")


if __name__ == "__main__":
    main()
