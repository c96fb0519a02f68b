"""Vectors of 64 bytes, a lane for each guess of a block, and sets of lanes as 64-bit masks.

LLVM turns each operation into whatever the processor has: two AVX2 instructions, or four of NEON.
Unlike the arrays of a loop that is left to the auto-vectoriser, a vector stays in registers.

Weights need more than a byte, and are added in *wide* lanes of 16 bits.
"""

# Numba's extension API is untyped.
# mypy: disable-error-code="import-untyped, no-untyped-call, attr-defined, misc"

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from sixtries.engine.kernels.jit import intrinsic

LANES = 64
WIDE_MAX = 65_535
Lanes: TypeAlias = Any
WideLanes: TypeAlias = Any

_BYTES, _BITS = ir.VectorType(ir.IntType(8), LANES), ir.VectorType(ir.IntType(1), LANES)
_WIDE = ir.VectorType(ir.IntType(16), LANES)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _BYTES)


class _WideType(types.Type):
    pass


@register_model(_WideType)
class _WideModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WIDE)


_wide = _WideType("WideLanes")
_lanes, _int, _pointer = _LanesType("Lanes"), types.int64, types.CPointer(types.uint8)


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a function that emits LLVM, given a builder and its operands, callable in kernels."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
            return emit(builder, *operands)

        if len(signature.args) == 1:
            return intrinsic(lambda typing, x: (signature, generate))
        return intrinsic(lambda typing, x, y: (signature, generate))

    return define


@_instruction(_lanes(_pointer))
def load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, _BYTES.as_pointer()), align=1, typ=_BYTES)


@_instruction(_lanes(_pointer, _lanes))
def store(builder: Any, pointer: Any, lanes: Any) -> Any:
    """Write the lanes to memory, and return them."""
    builder.store(lanes, builder.bitcast(pointer, _BYTES.as_pointer()), align=1)
    return lanes


def _in_every_lane(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), builder.trunc(number, vector.element), _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, LANES)(None))


@_instruction(_lanes(_int))
def splat(builder: Any, number: Any) -> Any:
    """The number's low byte in every lane."""
    return _in_every_lane(builder, number, _BYTES)


@_instruction(_lanes(_int))
def spread(builder: Any, mask: Any) -> Any:
    """255 in the lanes of the mask, and 0 elsewhere."""
    return builder.sext(builder.bitcast(mask, _BITS), _BYTES)


@_instruction(_lanes(_lanes, _lanes))
def equal(builder: Any, a: Any, b: Any) -> Any:
    """255, which is also -1, where the lanes are equal, and 0 elsewhere."""
    return builder.sext(builder.icmp_unsigned("==", a, b), _BYTES)


@_instruction(_int(_lanes, _lanes))
def above(builder: Any, a: Any, b: Any) -> Any:
    """The mask of the lanes in which a > b."""
    return builder.bitcast(builder.icmp_unsigned(">", a, b), _INT64)


@_instruction(_lanes(_lanes, _lanes))
def both(builder: Any, a: Any, b: Any) -> Any:
    return builder.and_(a, b)


@_instruction(_lanes(_lanes, _lanes))
def either(builder: Any, a: Any, b: Any) -> Any:
    return builder.or_(a, b)


@_instruction(_lanes(_lanes, _lanes))
def plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b)


@_instruction(_lanes(_lanes, _lanes))
def capped_plus(builder: Any, a: Any, b: Any) -> Any:
    """The sum, or 255 if that is less."""
    total = builder.add(a, b)
    return builder.select(builder.icmp_unsigned("<", total, a), _BYTES([255] * LANES), total)


@_instruction(_lanes(_lanes, _lanes))
def minus(builder: Any, a: Any, b: Any) -> Any:
    return builder.sub(a, b)


@_instruction(_wide(_pointer))
def wide_load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, _WIDE.as_pointer()), align=1, typ=_WIDE)


@_instruction(_wide(_pointer, _wide))
def wide_store(builder: Any, pointer: Any, lanes: Any) -> Any:
    builder.store(lanes, builder.bitcast(pointer, _WIDE.as_pointer()), align=1)
    return lanes


@_instruction(_wide(_int))
def wide_splat(builder: Any, number: Any) -> Any:
    return _in_every_lane(builder, number, _WIDE)


@_instruction(_wide(_lanes))
def widened(builder: Any, lanes: Any) -> Any:
    return builder.zext(lanes, _WIDE)


@_instruction(_wide(_lanes, _int))
def weighed(builder: Any, lanes: Any, weight: Any) -> Any:
    """The weight in the lanes that are 255, and 0 in those that are 0."""
    return builder.and_(builder.sext(lanes, _WIDE), _in_every_lane(builder, weight, _WIDE))


@_instruction(_wide(_wide, _wide))
def wide_plus(builder: Any, a: Any, b: Any) -> Any:
    """The sum, or `WIDE_MAX` if that is less."""
    total = builder.add(a, b)
    return builder.select(builder.icmp_unsigned("<", total, a), _WIDE([WIDE_MAX] * LANES), total)


@_instruction(_wide(_wide, _wide))
def wide_minus(builder: Any, a: Any, b: Any) -> Any:
    """The difference, or 0 if that is more."""
    return builder.select(builder.icmp_unsigned(">", a, b), builder.sub(a, b), _WIDE(None))


@_instruction(_int(_wide, _wide))
def wide_above(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.icmp_unsigned(">", a, b), _INT64)


@_instruction(_int(_int))
def opaque(builder: Any, number: Any) -> Any:
    """The same number, but the optimiser cannot see that, and so leaves a loop as it is written."""
    return builder.asm(ir.FunctionType(_INT64, [_INT64]), "", "=r,0", [number], side_effect=False)


@_instruction(_int(_int))
def ones(builder: Any, mask: Any) -> Any:
    """How many lanes the mask holds."""
    return builder.ctpop(mask)


@_instruction(_int(_int))
def lowest(builder: Any, mask: Any) -> Any:
    """The first lane of a mask that is not empty."""
    return builder.cttz(mask, ir.IntType(1)(1))
