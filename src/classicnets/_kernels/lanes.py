"""Vector lanes as a value inside kernels, for loops that the compiler will not vectorise itself.

A `Lanes` value is two of the processor's vector registers, full of float32 or float64. Arithmetic,
comparisons and `abs` work lane by lane, and a plain number stands for itself in every lane. LLVM
turns them into the instructions at hand, so the same kernel runs on AVX-512, AVX2 and NEON.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from classicnets._types import Matrix

Lanes: TypeAlias = Any
Emit: TypeAlias = Callable[..., Any]

_FEATURES = config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
BYTES = 128 if "+avx512f" in _FEATURES else 64 if "+avx" in _FEATURES else 32


def lanes_for(dtype: Any) -> int:
    """How many lanes there are at this precision, for whoever allocates a kernel's arrays."""
    return BYTES // int(np.dtype(dtype).itemsize)


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Matrix:
    """Zeros that begin on a cache line, so that no load of lanes straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    first = -memory.ctypes.data % 64
    return np.asarray(memory[first : first + size].view(dtype).reshape(shape))


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype, self.count = dtype, count or BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype}, {self.count})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def emit_spread(builder: Any, number: Any, count: int) -> Any:
    """LLVM's code for a vector of `count` copies of a number."""
    blank = ir.Constant(ir.VectorType(number.type, count), ir.Undefined)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), count)(None))


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    """`value` as lanes: itself if it is so already, and otherwise a copy in each."""
    if isinstance(kind, _Lanes):
        return value
    return emit_spread(builder, context.cast(builder, value, kind, lanes.dtype), lanes.count)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    """One of LLVM's own lane-by-lane functions."""
    vector = vectors[0].type
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(vector, [vector] * len(vectors))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, full_name), vectors
    )


def _real_lanes(kinds: Any) -> _Lanes | None:
    found = (kind for kind in kinds if isinstance(kind, _Lanes) and kind.dtype != types.boolean)
    return next(found, None)


def _teach(function: Any, arity: int, emit: Emit, *, compares: bool = False) -> None:
    """Make `function` work lane by lane wherever one of its arguments is lanes."""

    def result(*kinds: Any) -> Any:
        lanes = _real_lanes(kinds)
        return _Lanes(types.boolean, lanes.count) if lanes and compares else lanes

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _real_lanes(signature.args)
        assert lanes is not None
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, lanes) for pair in pairs))

    typers = (lambda a: result(a), lambda a, b: result(a, b), lambda a, b, c: result(a, b, c))
    type_callable(function)(lambda context: typers[arity - 1])
    for numbers in range(2**arity - 1):
        kinds = [types.Number if numbers >> place & 1 else _Lanes for place in range(arity)]
        lower_builtin(function, *kinds)(lower)


def multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """a * b + c, as one instruction where the processor has it."""
    return a * b + c


def where(condition: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """In each lane, `chosen` if the comparison holds and `otherwise` if not."""
    return chosen if condition else otherwise


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _exponential(builder: Any, x: Any) -> Any:
    """e^x = 2^n e^r, with r small enough for a Taylor series to reach full precision.

    It is 0 where the result would be too small to matter, which keeps subnormal numbers, and
    their cost, out of whatever comes next.
    """
    single = x.type.element == ir.FloatType()
    bits, fraction, bias, terms, floor = (
        (32, 23, 127, 7, -30) if single else (64, 52, 1023, 13, -300)
    )
    whole = ir.VectorType(ir.IntType(bits), x.type.count)

    def every(number: float, kind: Any = x.type) -> Any:
        return kind([number] * kind.count)

    # Adding this leaves the nearest whole number, plus the exponent's bias, in the lowest bits.
    shift = 1.5 * 2**fraction + bias
    shifted = _call(builder, "fmuladd", x, every(1 / math.log(2)), every(shift))
    n = builder.fsub(shifted, every(shift))
    r = _call(builder, "fmuladd", n, every(-math.log(2)), x)
    # Estrin's scheme joins the terms in pairs, so that few steps wait for each other.
    parts = [every(1 / math.factorial(term)) for term in range(terms + 1)]
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        joined = [_call(builder, "fmuladd", high, r, low) for low, high in pairs]
        parts, r = joined + parts[2 * len(joined) :], builder.fmul(r, r)
    (series,) = parts
    power = builder.shl(builder.bitcast(shifted, whole), every(fraction, whole))
    value = builder.fmul(series, builder.bitcast(power, x.type))
    return builder.select(builder.fcmp_ordered(">", x, every(floor)), value, every(0.0))


for _name, _emit in {
    "add": ir.IRBuilder.fadd,
    "sub": ir.IRBuilder.fsub,
    "mul": ir.IRBuilder.fmul,
    "truediv": ir.IRBuilder.fdiv,
}.items():
    _teach(getattr(operator, _name), 2, _emit)
    _teach(getattr(operator, f"i{_name}"), 2, _emit)
for _function, _sign in {operator.lt: "<", operator.le: "<=", operator.eq: "=="}.items():
    _teach(_function, 2, lambda b, x, y, sign=_sign: b.fcmp_ordered(sign, x, y), compares=True)
_teach(min, 2, _lesser)
_teach(abs, 1, lambda builder, x: _call(builder, "fabs", x))
_teach(math.sqrt, 1, lambda builder, x: _call(builder, "sqrt", x))
_teach(math.exp, 1, _exponential)
_teach(multiply_add, 3, lambda builder, *terms: _call(builder, "fmuladd", *terms))
_teach(where, 3, ir.IRBuilder.select)
# On plain numbers too, so that one formula can serve both.
type_callable(where)(lambda _: lambda a, b, c: b if a == types.boolean and b == c else None)
lower_builtin(where, types.Boolean, types.Float, types.Float)(
    lambda context, builder, signature, values: builder.select(*values)
)


def _address(context: Any, builder: Any, lanes: Any, kind: Any, array: Any, offset: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (offset, builder.add(offset, offset.type(lanes.count - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    pointer = context.get_value_type(lanes).as_pointer()
    return builder.bitcast(builder.gep(view.data, [offset]), pointer)


def loading(lanes: Any, array: Any) -> tuple[Any, Emit]:
    """The signature and code of an intrinsic that reads this type of lanes from an array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, lanes, array, *values), align=1)

    return lanes(array, types.intp), emit


def storing(lanes: Any, array: Any) -> tuple[Any, Emit]:
    """The signature and code of an intrinsic that writes this type of lanes to an array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, lanes, array, *values[:2]), align=1)
        return context.get_dummy_value()

    return types.void(array, types.intp, lanes), emit


@intrinsic
def lane_count(typing: Any, array: Any) -> Any:
    """How many lanes there are at this array's precision. The compiler sees a constant."""
    count = _Lanes(array.dtype).count
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def filled(typing: Any, array: Any, number: Any) -> Any:
    """Lanes at this array's precision, each holding `number`."""
    lanes = _Lanes(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[1], number, lanes)

    return lanes(array, number), emit


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """Consecutive numbers of a C-contiguous array, from a flat offset on."""
    return loading(_Lanes(array.dtype), array)


@intrinsic
def store(typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write lanes to a C-contiguous array, from a flat offset on."""
    return storing(_Lanes(array.dtype), array)


def _masked(builder: Any, verb: str, cells: Any, vector: Any, count: Any) -> Any:
    """LLVM's code to "load" or "store" the first `count` lanes, and touch nothing past them.

    A load takes the other lanes from `vector`.
    """
    places = ir.VectorType(ir.IntType(32), vector.type.count)
    bound = emit_spread(builder, builder.trunc(count, places.element), places.count)
    wanted = builder.icmp_signed("<", places(list(range(places.count))), bound)
    access = [builder.bitcast(cells, vector.type.as_pointer()), places.element(1), wanted]
    values = [*access, vector] if verb == "load" else [vector, *access]
    result = vector.type if verb == "load" else ir.VoidType()
    kind = ir.FunctionType(result, [value.type for value in values])
    name = f"llvm.masked.{verb}.v{places.count}{vector.type.element.intrinsic_name}.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _cell(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, offset, view.nitems)
    return builder.gep(view.data, [offset])


@intrinsic
def load_first(typing: Any, array: Any, offset: Any, count: Any) -> Any:
    """As `load`, with zeros in the lanes from `count` on."""
    lanes = _Lanes(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells = _cell(context, builder, array, *values[:2])
        return _masked(builder, "load", cells, context.get_value_type(lanes)(None), values[2])

    return lanes(array, types.intp, types.intp), emit


@intrinsic
def store_first(typing: Any, array: Any, offset: Any, count: Any, lanes: Any) -> Any:
    """As `store`, for only the first `count` lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _masked(builder, "store", _cell(context, builder, array, *values[:2]), values[3], values[2])
        return context.get_dummy_value()

    return types.void(array, types.intp, types.intp, _Lanes(array.dtype)), emit


@intrinsic
def turn(typing: Any, rows: Any, offset: Any, stride: Any, count: Any, out: Any, place: Any) -> Any:
    """Transpose a square of half as many rows as there are lanes, of which `count` columns exist.

    The rows begin at `offset`, `stride` apart. Column c goes to `place` + c * lanes in `out`.
    """
    lanes = _Lanes(rows.dtype).count
    side = lanes // 2

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source, offset, stride, count, target, place = values
        vector = ir.VectorType(context.get_value_type(rows.dtype), side)
        starts = (builder.add(offset, builder.mul(stride, stride.type(r))) for r in range(side))
        cells = [_cell(context, builder, rows, source, start) for start in starts]
        square = [_masked(builder, "load", cell, vector(None), count) for cell in cells]
        # Interleaving each row with the one half-way down, log2(side) times over, transposes.
        zipped = [lane for k in range(side) for lane in (k, k + side)]
        halves = [ir.VectorType(ir.IntType(32), side)(zipped[k : k + side]) for k in (0, side)]
        for _ in range(side.bit_length() - 1):
            pairs = zip(square[: side // 2], square[side // 2 :], strict=True)
            square = [builder.shuffle_vector(a, b, half) for a, b in pairs for half in halves]
        for c, column in enumerate(square):
            with builder.if_then(builder.icmp_signed(">", count, count.type(c))):
                cell = _cell(
                    context, builder, out, target, builder.add(place, place.type(c * lanes))
                )
                builder.store(column, builder.bitcast(cell, vector.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.void(rows, types.intp, types.intp, types.intp, out, types.intp), emit


def _across(lanes: Any, join: Emit) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (vector,) = values
        while (half := vector.type.count // 2) >= 1:
            places = ir.VectorType(ir.IntType(32), half)
            low = builder.shuffle_vector(vector, vector, places(list(range(half))))
            high = builder.shuffle_vector(vector, vector, places(list(range(half, 2 * half))))
            vector = join(builder, low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return lanes.dtype(lanes), emit


@intrinsic
def lowest(typing: Any, lanes: Any) -> Any:
    """The smallest number in any lane."""
    return _across(lanes, _lesser)


@intrinsic
def true_lanes(typing: Any, comparison: Any) -> Any:
    """A whole number with a bit set for each lane in which a comparison holds."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(comparison.count))
        return builder.zext(bits, cgutils.intp_t)

    return types.intp(comparison), emit


@intrinsic
def first_lane(typing: Any, bits: Any) -> Any:
    """The first of some `true_lanes`, or 64 if there is none."""
    return types.intp(types.intp), lambda _, code, __, values: code.cttz(*values, cgutils.false_bit)


@intrinsic
def summed(typing: Any, lanes: Any) -> Any:
    """The sum of all the lanes."""
    return _across(lanes, ir.IRBuilder.fadd)
