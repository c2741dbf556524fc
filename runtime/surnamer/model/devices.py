"""Opens an onnxruntime session on the device that was asked for, or says why it cannot."""

import io
import os
from contextlib import redirect_stdout
from functools import cache
from typing import Any

import onnxruntime as ort

from surnamer.errors import SurnamerError, needs_extra

GPUS = ("cuda", "webgpu")
DEVICES = ("cpu", *GPUS, "auto")
_CPU, _CUDA, _WEBGPU = "CPUExecutionProvider", "CUDAExecutionProvider", "WebGpuExecutionProvider"

# Before this release (1.23 is the last for Intel Macs), the guard in `session_options` may let an
# absolute path through. A tensor in another file always has the key "location", and the byte
# before a string is the last of its length: 8, or 0 if the length is written the long way.
_READS_ABSOLUTE_PATHS = tuple(map(int, ort.__version__.split(".")[:2])) < (1, 25)
_OUTSIDE_FILE_MARKERS = (b"\x08location", b"\x00location")


def session_options() -> ort.SessionOptions:
    options = ort.SessionOptions()
    # Callers run batches on their own threads. With no pool here, nothing spins when idle,
    # nothing is pinned to a core, and nothing is lost in a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # A model can name other files to read weights from. Nothing can lie below a plain file.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.path.abspath(__file__)
    )
    return options


def open_session(
    model: bytes, device: str, options: ort.SessionOptions | None = None
) -> ort.InferenceSession:
    ort.disable_telemetry_events()  # Windows builds ignore ORT_DISABLE_TELEMETRY
    if _READS_ABSOLUTE_PATHS and any(marker in model for marker in _OUTSIDE_FILE_MARKERS):
        raise ValueError("it names outside files")
    options = options or session_options()
    options.enable_mem_pattern = device == "cpu"  # a plan for each batch size: few, on the CPU
    providers: list[Any] | None = [_CPU]
    if device == "cuda":
        if _CUDA not in ort.get_available_providers():
            raise _no_cuda("this onnxruntime was built without it")
        with redirect_stdout(io.StringIO()):  # it prints what it cannot find
            ort.preload_dlls()
        providers = [(_CUDA, {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}), _CPU]
    elif device == "webgpu":
        options.add_provider_for_devices([_webgpu_device()], {})
        providers = None
    session = ort.InferenceSession(
        model,
        options,
        providers,
        enable_fallback=False,
        read_config_from_model=False,
        disabled_optimizers=["GatherToSliceFusion"],  # it makes four nodes of two
    )
    if device == "cuda" and _CUDA not in session.get_providers():
        raise _no_cuda("no NVIDIA card, driver or CUDA library was found")
    if device == "webgpu" and _WEBGPU not in session.get_providers():
        raise unusable(device, "onnxruntime did not grant it")
    return session


def unusable(device: str, cause: str) -> SurnamerError:
    if device == "cuda":
        return _no_cuda(cause)
    return SurnamerError(
        f"WebGPU is not available: {cause}. Install your card's driver "
        "(on Linux also the Vulkan loader, libvulkan1), or use the cpu device."
    )


def _no_cuda(cause: str) -> SurnamerError:
    return SurnamerError(
        f"CUDA is not available: {cause}. With an NVIDIA card and a driver for CUDA 13, run this "
        "after any other install: pip uninstall -y onnxruntime onnxruntime-gpu && "
        'pip install "onnxruntime-gpu[cuda,cudnn]" (for CUDA 12, put <1.27 after the bracket).'
    )


def _webgpu_device() -> Any:
    with needs_extra("gpu", "The webgpu device"):
        import onnxruntime_ep_webgpu as plugin
    # Registering it twice, as a host program might have done already, crashes the process.
    if not _webgpu_devices():
        _register(plugin.get_library_path())
    if not (devices := _webgpu_devices()):
        raise unusable("webgpu", "no GPU was found")
    return devices[0]


def _webgpu_devices() -> list[Any]:
    return [device for device in ort.get_ep_devices() if device.ep_name == _WEBGPU]


@cache
def _register(library: str) -> None:
    ort.register_execution_provider_library("surnamer-webgpu", library)
