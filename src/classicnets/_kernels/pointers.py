"""Ways into an array that count no references, for loops in which the counting would dominate.

Numba counts a reference, atomically, for each array that a kernel slices or hands on. None of
these keep their array alive or check its bounds, so they must not leave the kernel that made them.
"""

from typing import Any, TypeAlias

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Pointer: TypeAlias = Any


def _address(context: Any, builder: Any, kind: Any, cells: Any, place: Any) -> Any:
    if isinstance(kind, types.Array):
        cells = context.make_array(kind)(context, builder, cells).data
    return builder.gep(cells, [place])


@intrinsic
def at(_: Any, cells: Any, place: Any) -> Any:
    """A pointer to the number `place` steps into a contiguous array, or past another pointer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _address(context, builder, cells, *arguments)

    return types.CPointer(cells.dtype)(cells, types.intp), emit


@intrinsic
def span(_: Any, cells: Any, first: Any, count: Any) -> Any:
    """``cells.ravel()[first : first + count]``, for a contiguous array."""
    kind = types.Array(cells.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        part = context.make_array(kind)(context, builder)
        size = context.get_constant(types.intp, cells.dtype.bitwidth // 8)
        data = _address(context, builder, cells, *arguments[:2])
        shape, strides = [arguments[2]], [size]
        context.populate_array(
            part, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
        )
        return part._getvalue()

    return kind(cells, types.intp, types.intp), emit


@intrinsic
def borrowed(_: Any, arrays: Any) -> Any:
    """The same tuple, with arrays that have no owner to count for."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (whole,) = arguments
        for place, kind in enumerate(arrays):
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(
                    context, builder, builder.extract_value(whole, place)
                )
                array.meminfo = cgutils.get_null_value(array.meminfo.type)
                whole = builder.insert_value(whole, array._getvalue(), place)
        return whole

    return arrays(arrays), emit
