"""The processor that the kernels are compiled for, and run on."""

# llvmlite is untyped.
# mypy: disable-error-code="import-untyped"

from typing import Any

from llvmlite import binding as llvm


def target_machine() -> Any:
    """This processor, set up as Numba's own JIT compiler has it."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
    return target.create_target_machine(
        *processor(), opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def processor() -> tuple[str, str]:
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot read the features on every system
        return llvm.get_host_cpu_name(), ""
