"""Which operators onnxruntime runs on CUDA at opset 17, by the type of their first input.

The types are from docs/OperatorKernels.md of onnxruntime, at commit 008eeb96.
"""

import onnx

FLOATS = {"float16", "float32", "float64"}
NUMBERS = FLOATS | {"int32", "int64"}
ANY = NUMBERS | {"bool", "int8", "uint8"}
KERNELS = {
    **dict.fromkeys("BatchNormalization Conv Elu Erf Gemm MatMul Pad".split(), FLOATS),
    **dict.fromkeys("HardSigmoid Relu Softmax Sqrt Tanh".split(), FLOATS),
    **dict.fromkeys("Add Div Equal Max Min Mod Mul ReduceMax ReduceSum Sign Sub".split(), NUMBERS),
    **dict.fromkeys("Cast Concat Flatten Gather Reshape ScatterElements".split(), ANY),
    **dict.fromkeys("Slice Split Transpose Unsqueeze".split(), ANY),
    "Range": {"float32", "float64", "int32", "int64"},
    "CumSum": NUMBERS,
    "Clip": FLOATS | {"int8", "int64", "uint8"},
    "GatherND": FLOATS | {"bool", "int64"},
    "DequantizeLinear": {"int8", "uint8"},
}


def without_cuda_kernel(model):
    graph = onnx.shape_inference.infer_shapes(model).graph
    values = (*graph.input, *graph.value_info, *graph.output)
    types = {value.name: value.type.tensor_type.elem_type for value in values}
    types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    used = {
        (node.op_type, onnx.helper.tensor_dtype_to_np_dtype(types[node.input[0]]).name)
        for node in graph.node
    }
    return {(op, kind) for op, kind in used if kind not in KERNELS.get(op, ())}
