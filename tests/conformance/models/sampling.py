"""Boxes, grids and attention maps in NumPy. Images are [N,H,W,C]."""
import numpy as np

from .resize import F, along, keys, triangle


def corners(boxes, extent, box_format, box_units, wanted_units):
    """Boxes as float32 (y1, x1, y2, x2) in the units that the op calculates in."""
    a, b, c, d = np.moveaxis(F(boxes), -1, 0)
    x1, y1, x2, y2 = {"xyxy": (a, b, c, d), "yxyx": (b, a, d, c), "xywh": (a, b, a + c, b + d),
                      "cxcywh": (a - c / 2, b - d / 2, a + c / 2, b + d / 2)}[box_format]
    whole = {"pixels": np.tile(extent, 2), "fraction": 1, "thousandths": 1000}
    return F(np.stack([y1, x1, y2, x2], -1).astype(float) * whole[wanted_units] / whole[box_units])


def each_box(x, boxes, crop):
    if boxes.ndim == 3:
        return np.stack([[crop(image, box) for box in own] for image, own in zip(x, boxes)])
    if boxes.shape[1] == 5:
        return np.stack([crop(x[int(box[0])], box[1:]) for box in boxes])
    return np.stack([crop(x[k % len(x)], box) for k, box in enumerate(boxes)])


def linear_taps(n, at):
    return triangle(np.arange(n) - at.astype(float).clip(0, n - 1)[:, None])


def crop_and_resize(x, boxes, size, method="linear", fill=0, box_format="yxyx", box_units="fraction"):
    def axis(n, m, start, stop):
        last = F(n - 1)
        at = start * last + F(np.arange(m)) * ((stop - start) * last / F(m - 1)) if m > 1 else F([0.5 * float(start + stop) * (n - 1)])
        return linear_taps(n, np.floor(at.astype(float) + 0.5) if method == "nearest" else at), (at >= 0) & (at <= last)

    def crop(image, box):
        y1, x1, y2, x2 = corners(box, image.shape[:2], box_format, box_units, "fraction")
        (rows, row_inside), (columns, column_inside) = axis(image.shape[0], size[0], y1, y2), axis(image.shape[1], size[1], x1, x2)
        return np.where(np.outer(row_inside, column_inside)[..., None], along(along(image, columns, 1), rows, 0), fill)
    return each_box(x, boxes, crop)


def roi_align(x, boxes, size, spatial_scale=1, sampling_ratio=0, aligned=False, box_format="xyxy", box_units="pixels"):
    def axis(n, m, start, stop):
        start, stop = (v * F(spatial_scale) - F(0.5 * aligned) for v in (start, stop))
        cell = (stop - start if aligned else max(stop - start, F(1))) / F(m)
        count = sampling_ratio or int(np.ceil(cell))
        if count < 1:
            return np.zeros((m, n))
        at = (start + F(np.arange(m))[:, None] * cell + F(np.arange(count) + 0.5) * cell / F(count)).ravel()
        return (linear_taps(n, at) * ((at >= -1) & (at <= n))[:, None]).reshape(m, count, n).mean(1)

    def crop(image, box):
        y1, x1, y2, x2 = corners(box, np.array(image.shape[:2]) / spatial_scale, box_format, box_units, "pixels")
        return along(along(image, axis(image.shape[1], size[1], x1, x2), 1), axis(image.shape[0], size[0], y1, y2), 0)
    return each_box(x, boxes, crop)


def grid_sample(x, grid, method="linear", padding="zeros", align_corners=False):
    def bounded(at, n):
        if padding == "reflection":
            low, span = (0, n - 1) if align_corners else (-0.5, n)
            at = low + span - np.abs((at - low) % (2 * span) - span) if span else 0 * at
        return at if padding == "zeros" else at.clip(0, n - 1)

    def axis(share, n):
        at = ((share + 1) * ((n - 1) / 2) if align_corners else (share + 1) * (n / 2) - 0.5).astype(float)
        if method == "cubic":  # the one method that pads each tap, not the position
            source = np.floor(at)[..., None] + np.arange(-1, 3)
            weight, source = keys(-0.75)(source - at[..., None]), np.rint(bounded(source, n))
        else:
            at = bounded(at, n)[..., None]
            source = np.rint(at) if method == "nearest" else np.floor(at) + [0, 1]
            weight = np.ones_like(at) if method == "nearest" else triangle(source - at)
        return source.clip(0, n - 1).astype(int), weight * ((source >= 0) & (source < n))

    (rows, down), (columns, across) = axis(grid[..., 1], x.shape[1]), axis(grid[..., 0], x.shape[2])
    image = (np.arange(len(grid)) % len(x)).reshape(-1, 1, 1, 1, 1)
    return np.einsum("nhwijc,nhwi,nhwj->nhwc", x[image, rows[..., :, None], columns[..., None, :]].astype(float), down, across)


def spatial_transformer(x, theta, size, align_corners=False, **options):
    v, u = ((np.linspace(-1, 1, m) * (1 if align_corners else (m - 1) / m) if m > 1 else np.zeros(1)) for m in size)
    points = np.stack([*np.meshgrid(u, v), np.ones(size)], -1)
    return grid_sample(x, np.einsum("nij,hwj->nhwi", theta.astype(float), points), align_corners=align_corners, **options)


def attention_map(weights, grid, prefix=None, query=0, layer=-1, heads="each", rollout=False):
    """weights is [layers, N, heads, queries, keys]; the result is [N, maps, h, w]."""
    cells = grid[0] * grid[1]
    prefix = weights.shape[-1] - cells if prefix is None else prefix
    weights = weights.astype(float)[:layer % len(weights) + 1]
    if heads != "each":
        weights = getattr(np, heads)(weights, 2, keepdims=True)
    joint = weights[-1]
    if rollout:
        joint = np.eye(weights.shape[-1])
        for step in weights + np.eye(weights.shape[-1]):
            joint = step / step.sum(-1, keepdims=True) @ joint
    return joint[:, :, query, prefix:prefix + cells].reshape(*joint.shape[:2], *grid)
