"""Runs a model's linear layers through oneDNN, which with AVX-512 beats torch's default library."""

import torch

FEWEST_TOKENS = 32  # with fewer, as when writing text, reading the weights takes the time


def is_faster() -> bool:
    """Tell whether this CPU is of the kind on which the gain was measured."""
    return bool(torch.backends.cpu.get_cpu_capability() == "AVX512")


def use_in(model: torch.nn.Module) -> None:
    """Reroute a model's float32 linear layers on the CPU. Only their rounding changes."""
    for layer in model.modules():
        # A subclass may do more with its input than oneDNN's tensors allow.
        if type(layer) is not torch.nn.Linear:
            continue
        if layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            layer.register_forward_pre_hook(_convert)
            layer.register_forward_hook(lambda _layer, _inputs, output: output.to_dense())


def _convert(_layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    """Put the input in oneDNN's layout, by which torch picks the library."""
    return tuple(x.to_mkldnn() if x.shape[:-1].numel() >= FEWEST_TOKENS else x for x in inputs)
