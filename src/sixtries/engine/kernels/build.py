"""Compiles the kernels, and writes their object code to standard output.

Numba optimises each function, and makes machine code of it, together with all that it calls: so
the innermost ones are compiled many times. Here it only translates them, and LLVM then compiles
the whole once. That alters Numba for good, so this runs as a process of its own.
"""

# Numba's internals are untyped. Some have no public form, so pyproject.toml bounds its version.
# mypy: disable-error-code="import-untyped, no-untyped-call, assignment, method-assign"

import gc
import os
import sys
from typing import Any

from sixtries.engine.kernels.layout import ENTRIES


def translate() -> tuple[list[str], dict[str, str]]:
    """The LLVM text of every kernel, and the symbol of each entry."""
    from numba import types
    from numba.core import codegen

    from sixtries.engine.kernels import entries

    texts: list[str] = []

    class Collector(codegen.JITCodeLibrary):
        def add_ir_module(self, ir_module: Any) -> None:
            texts.append(str(ir_module))

        def finalize(self) -> None:
            self._finalized = True

    codegen.JITCPUCodegen._library_class = Collector
    codegen.JITCPUCodegen.set_env = lambda *_: None  # there is no machine code to attach it to
    symbols = {}
    for name, arity in ENTRIES.items():
        entry, signature = getattr(entries, name), (types.int64,) * arity
        entry.compile(signature)
        symbols[entry.overloads[signature].fndesc.llvm_func_name] = name
    return texts, symbols


def object_code() -> bytes:
    """The entries under their own names, each with Numba's calling convention."""
    from llvmlite import binding as llvm

    from sixtries.engine.kernels.target import target_machine

    texts, symbols = translate()
    machine, module = target_machine(), llvm.parse_assembly(texts[0])
    for text in texts[1:]:
        module.link_in(llvm.parse_assembly(text))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if value.name in symbols:
            value.name = f"sixtries_{symbols[value.name]}"
        elif not value.is_declaration:
            value.linkage = "internal"
    module.verify()
    # Loops are short, so further copies of their bodies take long to compile and gain nothing.
    for option in ("-unroll-runtime=0", "-force-vector-interleave=1"):
        llvm.set_option("sixtries", option)
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization, options.slp_vectorization = True, False
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return bytes(machine.emit_object(module))


if __name__ == "__main__":
    gc.disable()  # Numba makes millions of objects, and this process is short
    sys.modules["scipy"] = None  # or Numba would load its algebra, which no kernel uses
    sys.stdout.buffer.write(object_code())
    sys.stdout.buffer.flush()
    os._exit(0)  # without freeing those objects one by one
