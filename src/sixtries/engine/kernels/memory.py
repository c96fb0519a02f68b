"""Pointers, and a stack to take them from.

A Numba array is seven machine words and checks every index for being negative. The search makes
millions of small calls, so it works on bare pointers into arrays that Python owns. Scratch space
is a stack: a kernel takes what it needs from `free` and passes the rest on, and whatever it took
is free again when its caller goes on with the older pointer.

Kernels write `x + 0` where a narrow integer is handed on, and a comparison where a constant flag
would do. Numba compiles a function again for each new type of argument, literals included.
"""

# Numba's extension API is untyped.
# mypy: disable-error-code="import-untyped, no-untyped-call"

from typing import Any, Protocol

from llvmlite import ir
from numba import types

from sixtries.engine.kernels.jit import intrinsic

LINE = 64  # bytes in a cache line; everything on the stack starts on one


class Pointer(Protocol):
    def __getitem__(self, index: int) -> int: ...

    def __setitem__(self, index: int, value: int) -> None: ...


@intrinsic
def array_at(typing: Any, number: Any, kind: Any) -> Any:
    """The numbers of a NumPy type that start at this address."""
    pointer = types.CPointer(kind.instance_type)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(pointer))

    return pointer(types.int64, kind), generate


@intrinsic
def ahead(typing: Any, pointer: Any, count: Any) -> Any:
    """The pointer `count` elements further on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.gep(args[0], [args[1]])

    return pointer(pointer, types.int64), generate


@intrinsic
def as_bytes(typing: Any, pointer: Any) -> Any:
    """The same memory as bytes."""
    result = types.CPointer(types.uint8)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(result))

    return result(pointer), generate


@intrinsic
def address(typing: Any, pointer: Any) -> Any:
    """The pointer as a number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], ir.IntType(64))

    return types.int64(pointer), generate


@intrinsic
def take(typing: Any, free: Any, count: Any, kind: Any) -> Any:
    """Room for `count` numbers of a NumPy type, not cleared, and what stays free."""
    taken = types.CPointer(kind.instance_type)
    result = types.Tuple([taken, free])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        int64 = args[1].type
        size = builder.mul(args[1], int64(kind.instance_type.bitwidth // 8))
        size = builder.and_(builder.add(size, int64(LINE - 1)), int64(-LINE))
        pointer = builder.bitcast(args[0], context.get_value_type(taken))
        return context.make_tuple(builder, result, [pointer, builder.gep(args[0], [size])])

    return result(free, types.int64, kind), generate


@intrinsic
def prefetch(typing: Any, pointer: Any) -> Any:
    """Start loading a cache line that will be needed soon. Any address is safe."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        int32, target = ir.IntType(32), builder.bitcast(args[0], ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [target.type, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [target, int32(0), int32(3), int32(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.void(pointer), generate


@intrinsic
def fetch_add(typing: Any, pointer: Any, amount: Any) -> Any:
    """Add to a number that threads share, and return what it was. Earlier writes show with it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", args[0], args[1], "seq_cst")

    return types.int64(pointer, types.int64), generate
