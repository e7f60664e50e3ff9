import io
import pathlib
import re
import sys
import types

import numpy as np
import pytest
from PIL import Image

import fovea


def svg_of(figure):
    figure.save("figure.svg")
    return pathlib.Path("figure.svg").read_text()


@pytest.mark.parametrize("view, words", [
    (dict(boxes=[[170, 20, 410, 290]], labels=["a <cup>"], scores=[0.9]), "a &lt;cup&gt; 0.90"),
    (dict(theta=[[[0.5, 0, 0], [0, 0.5, 0]]], size=32), "size=32,32"),
    (dict(glimpses=[[0, 0], [0.5, 0.5]], scales=2), "retina"),
    (dict(attention=np.full((1, 2, 25, 25), 0.04), grid=(4, 6), heads="each", tile_captions=['one, "1"', "two"]), "one, "),
    (dict(overlay=np.eye(5), title="Saliency"), "Saliency")])
def test_each_view_is_drawn_with_no_display(photo, view, words):
    assert words in svg_of(fovea.figure(photo, **view))


def test_a_figure_keeps_the_values_and_options_that_it_was_given(photo):
    figure = fovea.figure(photo, width="2in", labels=False)
    shown = Image.open(io.BytesIO(figure._repr_png_()))
    photo[:] = 0
    figure.save(pathlib.Path("later.png"))
    assert shown.width == 600 and np.array_equal(shown, Image.open("later.png")) and np.asarray(shown.convert("RGB")).mean() > 60
    with pytest.raises(fovea.Error, match="with its unit"):
        fovea.figure(photo, width=85)
    with pytest.raises(fovea.Error, match=".svg"):
        figure.save("figure.doc")


def test_a_workspace_and_a_sweep_are_figures(root, photo):
    assert re.search(r'width="85(\.0*)?mm"', svg_of(fovea.figure(root / "resources/examples/3-fills.fovea", width="column")))
    fovea.figure(photo, glimpses=[[0, 0]], sweep="size", from_=(8, 8), to=(16, 16), frames=3, scale=1).save("sweep.gif")
    assert Image.open("sweep.gif").n_frames == 3


def test_show_in_a_notebook_draws_the_figure(monkeypatch, photo):
    drawn = []
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: types.SimpleNamespace(kernel=1)))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=drawn.append))
    fovea.show(photo, overlay=np.eye(5))
    fovea.compare(photo // 2, photo)
    assert fovea.flush() and drawn[0]._repr_png_() == fovea.figure(photo, overlay=np.eye(5))._repr_png_()
    assert "elements differ" in svg_of(drawn[1])


def test_show_elsewhere_says_what_to_do(script):
    printed = script("import fovea; fovea.show([1]); print(fovea.flush())")
    assert "no display" in printed and "fovea.figure(x).save" in printed and printed.endswith("False")
