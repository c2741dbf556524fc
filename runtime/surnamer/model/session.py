"""Opens a bundle's graph on the device that was asked for."""

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle
from surnamer.model.devices import DEVICES, GPUS
from surnamer.model.graph import Graph as Graph
from surnamer.model.graph import on_cpu


def open_graph(bundle: Bundle, device: str) -> Graph:
    if device not in DEVICES:
        raise SurnamerError(f"Unknown device {device!r}. Use one of: {', '.join(DEVICES)}.")
    # The CPU goes first, so that a damaged model is not taken for a missing driver.
    graph = on_cpu(bundle)
    if device == "cpu":
        return graph

    from surnamer.model.gpu import GpuGraph, fastest

    return fastest(graph, bundle, GPUS) if device == "auto" else GpuGraph(bundle, device)
