"""PyTorch's dense tensors on the CPU.

A graph stays on the side that made it. The copy of its result calls back there in `backward`.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..refusals import CannotCrossError
from .arrays import checked_shape
from .flat import cells, flatten, require, unflatten, vector
from .kinds import Kind, whole
from .lazy import lazy

torch = lazy("torch")

_DTYPES = """
    bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 bfloat16 float32 float64
    complex64 complex128
""".split()


def _dtype_name(dtype: Any) -> str:
    if (name := str(dtype).removeprefix("torch.")) not in _DTYPES:
        raise CannotCrossError(f"the dtype {dtype} cannot cross")
    return name


def _dtype(name: str) -> Any:
    require(name in _DTYPES)
    return getattr(torch, name)


def _bytes(tensor: Any) -> Any:
    plain = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor.detach())
    return plain.view(-1).view(torch.uint8).numpy()


def _parts(tensor: Any) -> Sequence[Any]:
    if tensor.layout != torch.strided or tensor.device.type != "cpu" or tensor.is_nested:
        raise CannotCrossError("a Tensor that is not dense and on the CPU cannot cross")
    backward = None if tensor.is_leaf else tensor.backward
    return _dtype_name(tensor.dtype), tuple(tensor.shape), backward


def _build(kind: Any, dtype: str, shape: tuple[int, ...], backward: Any) -> Any:
    """It takes no memory until it is filled."""
    zero = torch.zeros((), dtype=_dtype(dtype))
    tensor = zero.expand(checked_shape(shape, zero.element_size())).data
    if kind is not torch.Tensor:
        tensor = kind(tensor, requires_grad=False)
    elif backward is not None:
        with torch.enable_grad():
            tensor = _elsewhere().apply(torch.zeros((), requires_grad=True), [tensor], backward)
    tensor._is_unfilled = True
    return tensor


@functools.cache
def _elsewhere() -> Any:
    def forward(context: Any, anchor: Any, result: list[Any], backward: Any) -> Any:
        context.go_on = backward
        return result[0]

    def backward(context: Any, gradient: Any) -> tuple[None, ...]:
        if torch.is_grad_enabled():
            raise CannotCrossError("a backward pass with create_graph cannot cross")
        context.go_on(gradient, retain_graph=True)
        return None, None, None

    def run_backward(outputs: Any, *args: Any, **options: Any) -> Any:
        if inputs := options.get("inputs", args[3:] and args[3]):
            _check_path(outputs, inputs)
        return run(outputs, *args, **options)

    run, torch.autograd._engine_run_backward = torch.autograd._engine_run_backward, run_backward
    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("Elsewhere", (torch.autograd.Function,), members)


def _check_path(outputs: Any, inputs: Any) -> None:
    """`autograd.grad` would leave out the other side's part of a graph without a word."""
    seen = {None, *(getattr(each, "grad_fn", None) for each in inputs)}
    waiting: list[Any] = [getattr(each, "grad_fn", None) for each in outputs]
    while waiting:
        if (node := waiting.pop()) not in seen:
            if hasattr(node, "go_on"):
                raise CannotCrossError("torch.autograd.grad cannot cross. Use backward()")
            seen.add(node)
            waiting += [following for following, _ in node.next_functions]


def _refuse_gradient(gradient: Any) -> None:
    raise CannotCrossError("the gradient of a change in place cannot cross")


def _contents(tensor: Any) -> list[Any]:
    grad = tensor.grad if tensor.is_leaf or tensor.retains_grad else None
    layout = _dtype_name(tensor.dtype), tuple(tensor.shape)
    flags = tensor.is_leaf, tensor.requires_grad, tensor.retains_grad
    return flatten([*layout, _bytes(tensor), *flags, cells([grad])])


def _fill(tensor: Any, contents: list[Any]) -> None:
    dtype, shape, data, is_leaf, requires_grad, retains_grad, [grad] = unflatten(contents)
    require(vector(data, "u").dtype == np.uint8)
    require(len(data) == math.prod(checked_shape(tuple(shape))) * _dtype(dtype).itemsize)
    new = torch.empty(shape, dtype=_dtype(dtype))
    require(dtype != "bool" or (data <= 1).all())
    require(grad is None or type(grad) is torch.Tensor)
    new.view(-1).view(torch.uint8).numpy()[:] = data
    is_changed = not (
        vars(tensor).pop("_is_unfilled", False) or np.array_equal(_bytes(tensor), data)
    )
    if (new.dtype, new.shape) == (tensor.dtype, tensor.shape) and 0 not in tensor.stride():
        tensor.data.copy_(new)
    else:
        tensor.data = new
    if tensor.is_leaf:
        tensor.requires_grad = requires_grad
    elif retains_grad:
        tensor.retain_grad()
    tensor.grad = grad
    if is_changed and not is_leaf:
        tensor.register_hook(_refuse_gradient)


_TENSOR = Kind(_parts, (str, tuple, object), _build, _contents, _fill, has_subclasses=False)
TABLE: dict[str, Kind] = {
    "torch:Tensor": _TENSOR,
    "torch.nn:Parameter": _TENSOR,
    "torch:Size": whole(lambda size: [tuple(size)], tuple),
    "torch:dtype": whole(lambda dtype: [_dtype_name(dtype)], str, build=lambda _, of: _dtype(of)),
    "torch:device": whole(lambda device: [str(device)], str),
}
