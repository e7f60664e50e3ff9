import ast
import gc
import inspect
import json
import pathlib

import numpy as np
import pytest
from PIL import Image

import fovea
from fovea import ops


def test_every_op_has_a_function_a_docstring_and_a_stub(command):
    stubs = {node.name: node.args for node in ast.parse(pathlib.Path(fovea.__file__).with_name("ops.pyi").read_text()).body[1:]}
    listed = json.loads(command("ops", "--json"))["ops"]
    assert sorted(op["name"] for op in listed) == dir(ops)
    for op in listed:
        names = op["inputs"] + [param["name"] for param in op["params"]] + ["backend", "threads"]
        function, stub = getattr(ops, op["name"]), stubs[op["name"]]
        assert list(inspect.signature(function).parameters) == names == [argument.arg for argument in stub.args + stub.kwonlyargs]
        assert function.__doc__.startswith(op["summary"])


@pytest.mark.parametrize("dtype", "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 >f4".split())
def test_each_type_crosses_in_any_layout(dtype):
    x = np.arange(120).reshape(2, 3, 4, 5).astype(dtype)
    unaligned = np.frombuffer(b"." + x.tobytes(), dtype, offset=1).reshape(x.shape)
    for view in (x, x.T, x[:, ::-1, ::2], np.broadcast_to(x[:1], x.shape), x[:0], unaligned):
        result = ops.transpose(view, axes=(1, 0, 3, 2))
        assert result.dtype == x.dtype.newbyteorder("=") and np.array_equal(result, view.transpose(1, 0, 3, 2))


def test_a_contiguous_array_is_not_copied(random):
    from fovea._values import operand
    x = random(4, 5)
    assert operand(x)[1] is x and not ops.softsign(x).flags.owndata


def test_a_result_is_never_stale_and_never_shares_its_input(random):
    x = random(1, 8, 8, 2)
    glimpse = dict(offsets=[[1.0, 1.0]], size=6, noise="gaussian")
    first, flat = ops.extract_glimpse(x, **glimpse), ops.reshape(x, shape=-1)
    x += 100
    assert np.allclose(ops.extract_glimpse(x, **glimpse), first + 100, atol=1e-3)
    del x
    gc.collect()
    flat *= 2
    assert flat.max() < 50


def test_lists_images_and_paths_are_tensors(photo):
    image = Image.fromarray(photo)
    image.save("photo.jpg")
    image.save("photo.png")
    small = dict(size=(40, 60), convention="pillow", method="cubic")
    for given in (image, "photo.png", pathlib.Path("photo.png")):
        assert np.array_equal(ops.resize(given, **small).squeeze(), image.resize((60, 40), Image.BICUBIC))
    assert np.array_equal(fovea.load("photo.jpg")[0], Image.open("photo.jpg"))
    palette = image.quantize(16)
    assert np.array_equal(ops.slice(palette, index=0), palette.convert("RGB"))
    assert ops.l2_loss([[1.0, 2.0], [3.0, 4.0]]) == 15
    assert ops.spatial_transformer(photo[None].astype("float32"), [[[1.0, 0, 0], [0, 1, 0]]], size=4).dtype == np.float32


def test_parameters_are_python_values(random):
    x = random(4, 4, 4)
    assert np.array_equal(ops.slice(x, index=np.s_[1, ..., ::-2]), x[1, ..., ::-2])
    assert ops.cast(x, dtype=np.float16).dtype == ops.cast(x, dtype=np.dtype("f2")).dtype == np.float16
    assert ops.periodic_resample(x, shape=[8, 8, None]).shape == (8, 8, 1)
    assert ops.resize(x, size=np.array([2, 3]), antialias=np.True_, layout="chw", threads=1).shape == (1, 4, 2, 3)
    assert np.array_equal(ops.stateless_random_uniform(shape=(3, 2), seed=7, generator="numpy", dtype="float64"), np.random.default_rng(7).random((3, 2)))


def test_numbers_keep_every_digit_whatever_holds_them(random):
    x, mean = random(1, 2, 2, 3).astype("f8"), [0.1, 1e-300, 3]
    for given in (mean, tuple(mean), np.array(mean), [np.float64(entry) for entry in mean]):
        assert np.array_equal(ops.normalize(x, mean=given), x - mean)
        assert np.array_equal(ops.normalize(input=x, mean=given), x - mean)
    for seed in (2**63 - 1, 2**64 - 1):
        assert ops.stateless_random_uniform(shape=(), seed=seed, generator="numpy", dtype="float64") == np.random.default_rng(seed).random()
    with pytest.raises(fovea.Error, match="axis: got '1.0'"):
        ops.softmax(x, axis=1.0)


def test_mistakes_raise_with_the_cause(random):
    with pytest.raises(fovea.Error, match="size: is required"):
        ops.resize(random(1, 4, 4, 3))
    with pytest.raises(TypeError, match="axes: softmax has no such parameter"):
        ops.softmax(random(3), axes=0)
    with pytest.raises(ValueError, match="backend: got 'tpu'"):
        ops.softmax(random(3), backend="tpu")
    with pytest.raises(TypeError, match="complex"):
        ops.softmax(np.zeros(3, complex))
    with pytest.raises(fovea.Error, match="absent.npy"):
        ops.softmax("absent.npy")
    with pytest.raises(AttributeError, match="no op 'softmin'"):
        ops.softmin


def test_an_explanation_is_the_command_s(command):
    explanation = fovea.explain("softmax", np.float32([[0, 1, 2]]), at=(0, -1))
    assert str(explanation) + "\n" == command("explain", "softmax", "--logits=[[0,1,2]]", "--at=0,2")
    assert explanation.value == pytest.approx(0.66524096) and explanation.sources[0].stop == [1, 3]


def test_no_framework_is_imported(script):
    assert script("""
import sys, fovea
fovea.assert_close(fovea.ops.softsign([0.0]), [0.0])
print({"torch", "tensorflow", "jax", "PIL", "cv2"} & set(sys.modules))""") == "set()"


def test_other_threads_run_meanwhile_and_ctrl_c_stops_a_search(script):
    assert script("""
import fovea, io, numpy as np, os, signal, sys, threading
class Terminal(io.StringIO):
    shown = threading.Event()
    def isatty(self):
        self.shown.set()
        return True
sys.stderr = Terminal()
threading.Thread(target=lambda: Terminal.shown.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
try:
    fovea.identify(np.sin(np.arange(999.0) ** 2), seeds=(0, 2**32 - 1))
except KeyboardInterrupt:
    print("stopped", "%" in sys.stderr.getvalue(), fovea.ops.l2_loss([2.0]))""") == "stopped True 2.0"


def test_a_forked_child_computes_on_threads_of_its_own(script):
    assert script("""
import fovea, numpy as np, os, sys, warnings
warnings.simplefilter("ignore")
x = np.ones((2000, 500), "float32")
fovea.ops.softmax(x, threads=3)
if os.fork() == 0:
    sys.exit(fovea.ops.l2_loss(x, threads=3) != 500000 or len(os.listdir("/proc/self/task")) < 3)
print(os.wait()[1])""") == "0"


def test_the_pure_package_says_how_to_get_the_core(script, root):
    assert "./dev wheel" in script("import fovea; fovea.ops.softmax([0.0])", PYTHONPATH=str(root / "app/python"))
