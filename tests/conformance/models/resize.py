"""`resize` in NumPy: its exact arithmetic, with dense matrices.

A convention does two things. It gives each output row and column its taps (source positions with weights), and
it says how uint8 is rounded on the way. `taps` returns them as a dense [out, in] matrix, for brevity alone.
"""
import numpy as np

F = np.float32


def keys(a):
    def weight(x):
        x = np.abs(x)
        return np.where(x < 1, ((a + 2) * x - (a + 3)) * x * x + 1, np.where(x < 2, (((x - 5) * x + 8) * x - 4) * a, 0))
    return weight


def lanczos(lobes):
    return lambda x: np.where(np.abs(x) < lobes, np.sinc(x) * np.sinc(x / lobes), 0)


def triangle(x):
    return np.maximum(0, 1 - np.abs(x))


def box(x):
    return 1.0 * ((x > -0.5) & (x <= 0.5))


def position(n, m, coordinates, real=F):
    """Where each of m outputs lies among n inputs, whose centres are 0, 1, ..."""
    i = np.arange(m).astype(real)
    if coordinates == "align_corners":
        return i * (real(n - 1) / real(m - 1)) if m > 1 else i
    if coordinates == "asymmetric" or (coordinates == "pytorch_half_pixel" and m == 1):
        return i * (real(n) / real(m))
    return (i + real(0.5)) * (real(n) / real(m)) - real(0.5)


def spread(n, at, kernel, radius, stretch=1, edge="clamp"):
    """The kernel about each position. Taps past the edge repeat it, or are dropped; each row then sums to 1."""
    reach = int(np.ceil(radius * stretch)) + 1
    source = np.floor(at).astype(int)[:, None] + np.arange(-reach, reach + 1)
    weight = kernel((source - at[:, None].astype(float)) / stretch)
    if edge == "drop":
        weight = weight * ((source >= 0) & (source < n))
    matrix = np.zeros((len(at), n))
    np.add.at(matrix, (np.arange(len(at))[:, None], source.clip(0, n - 1)), weight)
    return matrix / matrix.sum(1, keepdims=True)


def pick(n, index):
    return np.eye(n)[np.clip(index, 0, n - 1).astype(int)]


def coverage(n, start, stop):
    """The share of [start, stop) that each input cell covers."""
    cell = np.arange(n)
    weight = np.maximum(0, np.minimum(stop[:, None], cell + 1) - np.maximum(start[:, None], cell))
    return weight / weight.sum(1, keepdims=True)


KERNELS = {"linear": (triangle, 1), "cubic": (keys(-0.5), 2), "lanczos": (lanczos(3), 3)}


def filtered(n, m, method, antialias, at):
    return spread(n, at, *KERNELS[method], max(1, n / m) if antialias else 1, "drop")


def pillow(n, m, method, **_):
    step, cell = n / m, np.arange(n)
    if method == "nearest":  # a running sum, whose rounding decides ties
        return pick(n, np.cumsum(np.r_[step * 0.5, np.full(m - 1, step)]))
    (kernel, radius), stretch = dict(KERNELS, area=(box, 0.5))[method], max(1, step)
    centre = ((np.arange(m) + 0.5) * step)[:, None]
    inside = (cell >= np.trunc(centre - radius * stretch + 0.5)) & (cell < np.trunc(centre + radius * stretch + 0.5))
    weight = kernel((cell - centre + 0.5) * (1 / stretch)) * inside
    return weight / weight.sum(1, keepdims=True)


def opencv(n, m, method, shrinks, **_):
    i, step = np.arange(m), 1 / (m / n)
    if method == "nearest":
        return pick(n, np.floor(i * step))
    if method == "area" and shrinks:
        return coverage(n, i * step, (i + 1) * step)
    if method == "area":  # where either axis grows
        first = np.floor(i * step)
        part = F((i + 1) - (first + 1) * (m / n))
        return spread(n, first + np.where(part <= 0, 0, part - np.floor(part)), triangle, 1)
    kernel = {"linear": (triangle, 1), "cubic": (keys(-0.75), 2), "lanczos": (lanczos(4), 4)}[method]
    return spread(n, F((i + 0.5) * step - 0.5), *kernel)


def torch(n, m, method, antialias, coordinates, integers, **_):
    i = np.arange(m)
    if method in ("nearest", "nearest_exact"):
        return pick(n, np.floor(F(i + 0.5 * (method == "nearest_exact")) * (F(n) / F(m))))
    if method == "area":
        return coverage(n, i * n // m, -(-(i + 1) * n // m))
    if antialias:
        return pillow(n, m, method)
    kernel = (triangle, 1) if method == "linear" else (keys(-0.75), 2)
    return spread(n, position(n, m, coordinates, np.float64 if integers else F), *kernel)


def tf1(n, m, method, coordinates, **_):
    at = position(n, m, coordinates)
    if method == "nearest" and coordinates == "half_pixel":
        return pick(n, np.floor(F(np.arange(m) + 0.5) * (F(n) / F(m))))
    if method == "nearest":
        return pick(n, np.floor(at.astype(float) + 0.5 * (coordinates == "align_corners")))
    if method == "area":
        return coverage(n, np.arange(m) * n / m, np.arange(1, m + 1) * n / m)
    if method == "linear":
        return spread(n, at, triangle, 1)
    at = np.floor(at) + np.rint((at - np.floor(at)) * 1024).astype(float) / 1024  # its weights come from a table
    return spread(n, at, keys(-0.5), 2, edge="drop") if coordinates == "half_pixel" else spread(n, at, keys(-0.75), 2)


def tf2(n, m, method, antialias, **_):
    if method == "lanczos" or (antialias and method in KERNELS):
        return filtered(n, m, method, antialias, position(n, m, "half_pixel"))
    return tf1(n, m, method, "half_pixel")


def jax(n, m, method, antialias, **_):
    if method == "nearest":
        return pick(n, np.floor(F(np.arange(m) + 0.5) * F(n) / F(m)))
    return filtered(n, m, method, antialias, position(n, m, "half_pixel"))


def onnx(n, m, method, antialias, coordinates, rounding, cubic_a, exclude_outside, **_):
    if method == "nearest":  # ONNX Runtime's float32 steps, which decide ties
        i, scale = F(np.arange(m)), F(m) / F(n)
        at = {"align_corners": i * F(n - 1) / F(max(m - 1, 1)), "asymmetric": i / scale}.get(coordinates, (i + F(0.5)) / scale - F(0.5))
        at = at.astype(float) * (coordinates != "pytorch_half_pixel" or m > 1)
        return pick(n, {"floor": np.floor(at), "ceil": np.ceil(at), "round_prefer_ceil": np.floor(at + 0.5),
                        "round_prefer_floor": np.ceil(at - 0.5)}[rounding])
    kernel = (triangle, 1) if method == "linear" else (keys(cubic_a), 2)
    return spread(n, position(n, m, coordinates, np.float64), *kernel, max(1, n / m) if antialias else 1,
                  "drop" if exclude_outside else "clamp")


def in_fixed_point(x, matrix, axis, bits):
    weight = np.trunc(matrix * 2.0**bits + np.copysign(0.5, matrix))
    return np.floor((along(x, weight, axis) + 2.0**(bits - 1)) / 2.0**bits).clip(0, 255)


def torch_bits(matrix):
    """The most fraction bits with which the largest weight fits an int16."""
    return next((b for b in range(22) if int(0.5 + matrix.max() * 2**(b + 1)) >= 2**15), 22)


def opencv_linear_uint8(x, rows, columns, method, n):
    """11-bit weights. The second pass drops low bits from each of its two taps apart, even where both are the edge row."""
    wide = along(x, np.rint(columns * 2048), 2).astype(np.int64) >> 4
    i, step = np.arange(len(rows)), 1 / (len(rows) / n)
    if method == "linear":
        at = F((i + 0.5) * step - 0.5)
        first, part = np.floor(at), at - np.floor(at)
    else:
        first = np.floor(i * step)
        part = F((i + 1) - (first + 1) * (len(rows) / n))
        part = np.where(part <= 0, F(0), part - np.floor(part))
    taps = [(np.rint(w * 2048).astype(np.int64)[:, None, None] * wide[:, (first + k).clip(0, n - 1).astype(int)]) >> 16
            for k, w in enumerate((1 - part, part))]
    return (taps[0] + taps[1] + 2) >> 2


def along(x, matrix, axis):
    return np.moveaxis(np.tensordot(matrix, x.astype(float), (1, axis)), 0, axis)


def taps(extent, size, convention="torch", method="linear", antialias=None, coordinates=None,
         rounding="round_prefer_floor", cubic_a=-0.75, exclude_outside=False, integers=False):
    options = dict(method=method, antialias=convention == "jax" if antialias is None else antialias,
                   coordinates=coordinates or ("asymmetric" if convention == "tf1" else "half_pixel"),
                   rounding=rounding, cubic_a=cubic_a, exclude_outside=exclude_outside, integers=integers,
                   shrinks=size[0] <= extent[0] and size[1] <= extent[1])
    return [globals()[convention](n, m, **options) for n, m in zip(extent, size)]


def resize(x, size, convention="torch", method="linear", **options):
    """x is [N,H,W,C]."""
    rows, columns = taps(x.shape[1:3], size, convention, method, integers=x.dtype == np.uint8, **options)
    exact = along(along(x, columns, 2), rows, 1)
    if method.startswith("nearest") or x.dtype.kind == "f":
        return exact.astype(x.dtype)
    if x.dtype != np.uint8 or convention not in ("pillow", "opencv", "torch"):
        return exact.astype(F)
    if convention == "pillow":
        exact = in_fixed_point(in_fixed_point(x, columns, 2, 22), rows, 1, 22)
    elif convention == "torch" and method != "area":
        exact = in_fixed_point(in_fixed_point(x, columns, 2, torch_bits(columns)), rows, 1, torch_bits(rows))
    elif convention == "opencv" and (method == "linear" or method == "area" and np.any(np.greater(size, x.shape[1:3]))):
        exact = opencv_linear_uint8(x, rows, columns, method, x.shape[1])
    return np.rint(exact).clip(0, 255).astype(np.uint8)


def resize_tokens(x, size, grid, **options):
    """x is [N,T,C]. Its last h*w tokens are the grid's cells, row by row; those before them pass through."""
    prefix = x.shape[1] - grid[0] * grid[1]
    cells = resize(x[:, prefix:].reshape(len(x), *grid, -1), size, **options)
    return np.concatenate([x[:, :prefix], cells.reshape(len(x), -1, x.shape[2])], 1)
