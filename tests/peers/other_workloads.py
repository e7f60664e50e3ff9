"""Shapes beside those of workloads.py, for `race.py --from tests/peers/other_workloads.py`. None is to lose."""
from workloads import ALEXNET, SEED, work


def resize_bytes(shape, size, convention, method):
    return work(1, "resize", dict(input=(shape, "uint8")), size=size, convention=convention, method=method)


def resize_planes(shape, size, method="linear", **params):
    return work(1, "resize", dict(input=shape), size=size, method=method, layout="nchw", **params)


def softmax(shape, **params):
    return work(1, "softmax", dict(logits=shape), **params)


WORKLOADS = {
    "glimpse-digits": work(1, "extract_glimpse", dict(input=(4096, 28, 28, 1), offsets="inside"), size=[8, 8], noise="zero"),
    "glimpse-cluttered": work(1, "extract_glimpse", dict(input=(2048, 60, 60, 1), offsets="edge"), size=[24, 24], noise="uniform"),
    "glimpse-frames": work(1, "extract_glimpse", dict(input=(2, 1080, 1920, 3), offsets="edge"), size=[224, 224], noise="gaussian"),
    "shuffle-deep": work(1, "depth_to_space", dict(input=(4, 128, 128, 256)), block_size=2),
    "shuffle-by-three": work(1, "depth_to_space", dict(input=(1, 27, 360, 640)), block_size=3, order="crd", layout="nchw"),
    "shuffle-focus": work(1, "space_to_depth", dict(input=(16, 3, 640, 640)), block_size=2, order="crd", layout="nchw"),
    "shuffle-patches": work(1, "space_to_depth", dict(input=(32, 224, 224, 3)), block_size=16),
    "shuffle-woven": work(1, "depth_to_space", dict(input=(1, 96, 96, 256)), block_size=2, order="crd"),
    "shuffle-short-rows": work(1, "depth_to_space", dict(input=(8, 256, 32, 32)), block_size=2, order="crd", layout="nchw"),
    "random-few": work(1, "stateless_random_normal", shape=[4096], **SEED),
    "random-truncated-float64": work(1, "stateless_truncated_normal", shape=[1 << 21], dtype="float64", **SEED),
    "random-one-token": work(1, "stateless_multinomial", dict(logits=(1, 128256)), num_samples=1, **SEED),
    "random-actions": work(1, "stateless_multinomial", dict(logits=(65536, 6)), num_samples=1, **SEED),
    "lrn-rgb": work(1, "lrn", dict(input=(8, 224, 224, 3)), **ALEXNET),
    "lrn-odd-power": work(1, "lrn", dict(input=(8, 27, 27, 256)), depth_radius=4, bias=1.0, alpha=1e-3, beta=0.6),
    "softmax-two": softmax((1 << 21, 2)),
    "softmax-eighty": softmax((60000, 80)),
    "softmax-attention": softmax((96 * 197, 197)),
    "softmax-classes": softmax((64, 1000)),
    "softmax-vocabulary": softmax((32, 50257)),
    "softmax-first-axis": softmax((4096, 1024), axis=0),
    "softmax-segments": softmax((1, 150, 128, 128), axis=1),
    "pointwise-softsign-float16": work(1, "softsign", dict(features=((1 << 22,), "float16"))),
    "pointwise-l2-small": work(1, "l2_loss", dict(t=(100000,))),
    "resize-enlarged": resize_bytes((1, 480, 640, 3), [1080, 1440], "pillow", "cubic"),
    "resize-grey": resize_bytes((1, 2000, 3000, 1), [512, 768], "pillow", "linear"),
    "resize-imagenet": resize_bytes((1, 375, 500, 3), [224, 224], "pillow", "cubic"),
    "resize-thumbnail": resize_bytes((1, 3000, 4000, 3), [48, 64], "pillow", "linear"),
    "resize-digits": resize_bytes((4096, 28, 28, 1), [32, 32], "pillow", "linear"),
    "resize-half": resize_bytes((1, 720, 1280, 3), [360, 640], "opencv", "linear"),
    "resize-half-area": resize_bytes((1, 2160, 3840, 3), [1080, 1920], "opencv", "area"),
    "resize-detector": resize_bytes((1, 1080, 1920, 3), [640, 640], "opencv", "cubic"),
    "resize-labels": resize_bytes((1, 2048, 2048, 1), [512, 512], "opencv", "nearest"),
    "resize-doubled": resize_planes((2, 512, 32, 32), [64, 64], "nearest"),
    "resize-pyramid": resize_planes((8, 256, 40, 40), [80, 80]),
    "resize-masks": resize_planes((1, 21, 64, 64), [512, 512]),
    "resize-smoothed": resize_planes((8, 3, 512, 512), [224, 224], "cubic", antialias=True),
    "sample-grey": work(1, "grid_sample", dict(input=(1, 1080, 1920, 1), grid="warp")),
    "sample-rgba": work(1, "grid_sample", dict(input=(1, 512, 512, 4), grid="warp")),
    "sample-planes": work(1, "grid_sample", dict(input=(4, 3, 256, 256), grid="scattered"), layout="nchw"),
    "sample-digits": work(1, "spatial_transformer", dict(input=(1024, 40, 40, 1), theta="theta"), size=[28, 28]),
    "sample-deep-crops": work(1, "crop_and_resize", dict(input=(1, 64, 64, 256), boxes="fraction-boxes"), size=[14, 14]),
    "sample-grey-crops": work(1, "crop_and_resize", dict(input=(1, 1080, 1920, 1), boxes="fraction-boxes"), size=[64, 64]),
    "seeds-numpy-few": work(1, "stateless_random_uniform", shape=[100000], seed=42, generator="numpy"),
}
