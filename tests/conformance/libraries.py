"""The real libraries behind one calling form: images are [N,H,W,C] NumPy arrays, and parameters are Fovea's."""
import numpy as np

TORCH = dict(linear="bilinear", cubic="bicubic", nearest_exact="nearest-exact")


def to_torch(x):
    import torch
    return torch.from_numpy(x).permute(0, 3, 1, 2)


def from_torch(t):
    return t.detach().permute(0, 2, 3, 1).numpy()


def onnx_session(kind, names, constants=(), threads=1, **attributes):
    """One node, whose float32 inputs are `names`; "" leaves an input out, and `constants` follow them."""
    import onnxruntime
    from onnx import helper, numpy_helper
    fixed = [numpy_helper.from_array(np.asarray(v), "c%d" % i) for i, v in enumerate(constants)]
    node = helper.make_node(kind, list(names) + [c.name for c in fixed], ["y"], **attributes)
    *inputs, output = [helper.make_tensor_value_info(name, 1, None) for name in [*names, "y"] if name]
    graph = helper.make_graph([node], "g", inputs, [output], fixed)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def resize(x, size, convention, method, antialias=False, coordinates=None, rounding="round_prefer_floor",
           cubic_a=-0.75, exclude_outside=False):
    h, w = size
    if convention == "pillow":
        from PIL import Image
        how = dict(nearest=0, lanczos=1, linear=2, cubic=3, area=4)[method]
        return np.stack([np.stack([Image.fromarray(plane).resize((w, h), how) for plane in image.transpose(2, 0, 1)], -1) for image in x])
    if convention == "opencv":
        import cv2
        how = dict(nearest=0, linear=1, cubic=2, area=3, lanczos=4)[method]
        return np.stack([cv2.resize(image, (w, h), interpolation=how).reshape(h, w, -1) for image in x])
    if convention == "torch":
        import torch
        more = dict(align_corners=coordinates == "align_corners", antialias=antialias) if method in ("linear", "cubic") else {}
        return from_torch(torch.nn.functional.interpolate(to_torch(x), size, mode=TORCH.get(method, method), **more))
    if convention == "jax":
        import jax
        return np.array(jax.image.resize(x, (len(x), h, w, x.shape[3]), method.replace("lanczos", "lanczos3"), antialias))
    if convention == "onnx":
        session = onnx_session("Resize", ["x", "", ""], [[len(x), x.shape[3], h, w]], mode=method, antialias=int(antialias),
                               coordinate_transformation_mode=coordinates, nearest_mode=rounding, cubic_coeff_a=cubic_a,
                               exclude_outside=int(exclude_outside))
        return session.run(None, {"x": x.transpose(0, 3, 1, 2)})[0].transpose(0, 2, 3, 1)
    import tensorflow as tf
    if convention == "tf2":
        return tf.image.resize(x, size, dict(TORCH, lanczos="lanczos3").get(method, method), antialias=antialias).numpy()
    op = getattr(tf.raw_ops, "Resize" + dict(linear="Bilinear", cubic="Bicubic", nearest="NearestNeighbor", area="Area")[method])
    more = {} if method == "area" else dict(align_corners=coordinates == "align_corners", half_pixel_centers=coordinates == "half_pixel")
    return op(images=x, size=size, **more).numpy()


def roi_align(x, boxes, size, spatial_scale=1, sampling_ratio=0, aligned=False):
    import torch
    import torchvision
    return from_torch(torchvision.ops.roi_align(to_torch(x), torch.from_numpy(boxes), size, spatial_scale, sampling_ratio, aligned))


def crop_and_resize(x, boxes, size, method="linear", fill=0):
    import tensorflow as tf
    return tf.image.crop_and_resize(x, boxes[:, 1:], boxes[:, 0].astype("int32"), size, TORCH.get(method, method), fill).numpy()


def sampled(x, where, size=None, method="linear", padding="zeros", align_corners=False, grad=None):
    """`where` is a grid, or with `size` a theta. With `grad`: the gradients for x and for `where`."""
    import torch
    from torch.nn import functional
    image, where = to_torch(x).requires_grad_(), torch.from_numpy(where).requires_grad_()
    grid = functional.affine_grid(where, [len(where), 1, *size], align_corners) if size else where
    out = functional.grid_sample(image.expand(len(where), -1, -1, -1), grid, TORCH.get(method, method), padding, align_corners)
    if grad is None:
        return from_torch(out)
    out.backward(to_torch(grad))
    return from_torch(image.grad), where.grad.numpy()


def draw(op, shape, seed, generator, dtype="float32"):
    normal = op.endswith("normal")
    if generator == "torch":
        import torch
        return (torch.randn if normal else torch.rand)(shape, dtype=getattr(torch, dtype), generator=torch.manual_seed(seed)).numpy()
    if generator == "numpy":
        source = np.random.default_rng(seed)
        return (source.standard_normal if normal else source.random)(shape, dtype=dtype)
    if generator == "numpy_legacy":
        source = np.random.RandomState(seed)
        return (source.standard_normal if normal else source.random_sample)(shape).astype(dtype)
    import jax
    with jax.enable_x64():
        return np.array((jax.random.normal if normal else jax.random.uniform)(jax.random.key(seed), shape, dtype))


def version(name):
    import importlib
    module, title = dict(pillow=("PIL", "Pillow"), opencv=("cv2", "OpenCV"), torch=("torch", "PyTorch"), jax=("jax", "JAX"),
                         onnx=("onnxruntime", "ONNX Runtime"), tf=("tensorflow", "TensorFlow"), numpy=("numpy", "NumPy"),
                         torchvision=("torchvision", "torchvision"))[name.rstrip("12").removesuffix("_legacy")]
    return "%s %s" % (title, importlib.import_module(module).__version__)
