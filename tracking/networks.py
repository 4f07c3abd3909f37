"""Running a network with ONNX Runtime."""

import onnxruntime

from tracking.backend import Backend


def open_network(model: bytes, backend: Backend) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Cores are shared out between cameras and jobs; a pool inside each call would only spin.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Pictures come in many sizes, and these two would keep memory for each.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    # Lets SFace's block-quantised weights be unpacked once, not in every call.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    installed = onnxruntime.get_available_providers()
    providers = [provider for provider in backend.providers if provider in installed]
    return onnxruntime.InferenceSession(model, options, providers=providers)
