import json

import numpy as np
import pytest
from PIL import Image

import fovea
from fovea import ops


def preprocessed(photo, convention):
    resized = ops.resize(photo, size=(128, 192), convention=convention, layout="hwc")[0]
    return (resized[8:120, 40:152] / np.float32(255)).transpose(2, 0, 1)


def test_a_match_replays_on_another_input_and_as_code(photo, script):
    verdict = fovea.identify(preprocessed(photo, "pillow"), input=photo)
    match = verdict.matches[0]
    assert "Pillow's linear" in match.summary and match.summary in str(verdict) and not verdict.nearest
    assert match.steps[0].op == "resize" and match.steps[0].parameters["size"] == "128,192"
    other = photo[::-1, ::-1].copy()
    photo[:] = 0
    fovea.assert_close(match.run(other), preprocessed(other, "pillow"))
    np.save("input.npy", other)
    assert "PIL" in match.code() and script(match.code("library") + "\nnp.save('replayed.npy', output)") == ""
    fovea.assert_close("replayed.npy", preprocessed(other, "pillow"))
    assert match.code("command").startswith("fovea run resize") and "<code>resize(" in match._repr_html_()


def test_a_seed_is_found_and_clues_are_kept(random):
    noise = np.random.default_rng(4321).standard_normal((8, 8))
    found = fovea.identify(noise, seeds=(4000, 5000)).matches[0]
    assert found.steps[0].parameters["seed"] == "4321"
    fovea.assert_close(found.run(), noise)
    assert not fovea.identify(noise, seeds=(0, 10)) and fovea.identify(noise, seeds=(0, 10)).notes
    x, boxes = random(1, 20, 20, 2), np.float32([[2, 3, 15, 17]])
    match = fovea.identify(ops.roi_align(x, boxes, size=5, aligned=True), x, boxes=boxes, op="roi_align").matches[0]
    assert match.steps[0].parameters["aligned"] == "true"


def test_a_diff_is_the_command_s(random, command):
    b = random(3, 4)
    a = b.copy()
    a[1, 2] = np.inf
    np.save("a.npy", a)
    np.save("b.npy", b)
    result = fovea.diff(a, "b.npy")
    assert str(result) + "\n" == command("diff", "a.npy", "b.npy")
    assert all(hasattr(result, key) for key in json.loads(command("diff", "a.npy", "b.npy", "--json")))
    assert (result.equal, result.mismatches, result.worst_index, result.max_abs_error) == (False, 1, [1, 2], np.inf)
    assert result._repr_png_().startswith(b"\x89PNG") and "<img" in result._repr_html_()
    assert fovea.diff(b + 0.5, b, atol=0.6).equal


def test_mappings_and_files_are_compared_by_name(random):
    good = {name: random(4, 50) for name in ("stem", "<b>block", "head")}
    bad = {**good, "<b>block": good["<b>block"] * 1.1, "head": -good["head"], "extra": random(2)}
    np.savez("good.npz", **good)
    np.savez("bad.npz", **bad)
    for result in (fovea.diff(bad, good), fovea.diff(bad, "good.npz"), fovea.diff("bad.npz", "good.npz"), fovea.diff(np.load("bad.npz"), good)):
        assert (result.first_divergence, result.unpaired, result.pairs[0].equal) == ("<b>block", ["extra"], True)
        assert "<b>" not in result._repr_html_()
    fovea.assert_close({name: x.astype("float16") for name, x in good.items()}, good)
    with pytest.raises(AssertionError, match="first divergence is at <b>block"):
        fovea.assert_close(bad, good)
    with pytest.raises(AssertionError, match="Only in A: extra"):
        fovea.assert_close({**good, "extra": 1}, good)


def test_tolerances_are_those_of_the_rougher_type(random):
    x = random(100)
    fovea.assert_close(x.astype("float16"), x)
    for a, b, given in ((x * 1.0005, x, {}), (x.astype("float16"), x, dict(rtol=0)), ([1000001], [1000000], {}), (x[:50], x, {})):
        with pytest.raises(AssertionError):
            fovea.assert_close(a, b, **given)
    with pytest.raises(fovea.Error, match="rtol"):
        fovea.assert_close(x, x, rtol=-1)


def test_a_failure_names_its_cause(photo, script):
    with pytest.raises(AssertionError, match="divide by 255"):
        fovea.assert_close(photo / 255, photo)
    Image.fromarray(photo).save("photo.png")
    np.save("a.npy", preprocessed(photo, "opencv"))
    np.save("b.npy", preprocessed(photo, "pillow"))
    with open("test_port.py", "w") as file:
        file.write("import fovea\ndef test_port():\n    fovea.assert_close('a.npy', 'b.npy', input='photo.png')\n")
    printed = script("import pytest; pytest.main(['-q', 'test_port.py'])")
    assert "OpenCV's linear" in printed and "Pillow's linear" in printed and "_diff.py" not in printed
