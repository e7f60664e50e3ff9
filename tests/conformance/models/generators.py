"""Each framework's first draw after seeding, in plain Python."""
import itertools
import math

import numpy as np

F, M32, M64 = np.float32, 2**32 - 1, 2**64 - 1


def take(stream, count):
    return np.array(list(itertools.islice(stream, count)))


def mt19937(seed):
    state = [seed & M32]
    for i in range(1, 624):
        state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + i) & M32)
    for i in itertools.cycle(range(624)):
        y = state[i] & 0x80000000 | state[(i + 1) % 624] & 0x7fffffff
        y = state[i] = state[(i + 397) % 624] ^ y >> 1 ^ 0x9908b0df * (y & 1)
        y ^= y >> 11
        y ^= y << 7 & 0x9d2c5680
        y ^= y << 15 & 0xefc60000
        yield y ^ y >> 18


def torch(normal, count, seed, double):
    words = mt19937(seed)
    wide = (((next(words) << 32 | next(words)) & (2**53 - 1)) / 2**53 for _ in itertools.count())
    uniform = wide if double else ((w & (2**24 - 1)) / 2**24 for w in words)
    if not normal:
        return take(uniform, count)
    if count < 16:  # short tensors are drawn one pair at a time, in float64
        angle, length = take(wide, count + count % 2).reshape(-1, 2).T
        return (np.sqrt(-2 * np.log1p(-length)) * [np.cos(2 * np.pi * angle), np.sin(2 * np.pi * angle)]).T.ravel()[:count]

    def sixteens(u):
        length, angle = u.reshape(-1, 2, 8).transpose(1, 0, 2)
        return (np.sqrt(-2 * np.log(1 - length)) * [np.cos(2 * np.pi * angle), np.sin(2 * np.pi * angle)]).transpose(1, 0, 2).ravel()
    out = take(uniform, count)
    out[:count // 16 * 16] = sixteens(out[:count // 16 * 16])
    if count % 16:
        out[-16:] = sixteens(take(uniform, 16))
    return out


def numpy_legacy(normal, count, seed, double):
    words = mt19937(seed)
    uniform = (((next(words) >> 5) * 2**26 + (next(words) >> 6)) / 2**53 for _ in itertools.count())

    def polar():
        while True:
            a, b = 2 * next(uniform) - 1, 2 * next(uniform) - 1
            if 0 < (r := a * a + b * b) < 1:
                yield from (v * math.sqrt(-2 * math.log(r) / r) for v in (b, a))
    return take(polar() if normal else uniform, count)


def pcg64(seed):
    def hasher(constant, factor):
        def hashed(value):
            nonlocal constant
            value ^= constant
            constant = constant * factor & M32
            value = value * constant & M32
            return value ^ value >> 16
        return hashed
    mix, spread = hasher(0x43b0d7e5, 0x931e8875), hasher(0x8b51f9dd, 0x58f38ded)
    pool = [mix(word) for word in (seed & M32, seed >> 32, 0, 0)]
    for source, target in itertools.permutations(range(4), 2):
        value = (0xca01f9dd * pool[target] - 0x4973f715 * mix(pool[source])) & M32
        pool[target] = value ^ value >> 16
    a, b, c, d = (spread(pool[i % 4]) | spread(pool[(i + 1) % 4]) << 32 for i in (0, 2, 4, 6))
    factor, increment = 0x2360ed051fc65da44385df649fccf645, (c << 64 | d) << 1 | 1
    state = (increment + (a << 64 | b)) * factor + increment
    while True:
        state = (state * factor + increment) % 2**128
        value, turn = (state >> 64 ^ state) & M64, state >> 122
        yield (value >> turn | value << 64 - turn) & M64


def ziggurat_edges(tail=3.6541528853610088):
    """The right edges of 256 strips of equal area under exp(-x^2/2); entry 0 is the base strip's nominal width."""
    area = tail * math.exp(-tail * tail / 2) + math.sqrt(math.pi / 2) * math.erfc(tail / math.sqrt(2))
    edges = [tail]
    while len(edges) < 255:
        edges.append(math.sqrt(-2 * math.log(area / edges[-1] + math.exp(-edges[-1] ** 2 / 2))))
    return [area / math.exp(-tail * tail / 2)] + edges[::-1]


def numpy(normal, count, seed, double):
    words = pcg64(seed) if double else (half for word in pcg64(seed) for half in (word & M32, word >> 32))
    uniform = ((w >> 11) / 2**53 if double else (w >> 8) / 2**24 for w in words)

    def ziggurat(edge=ziggurat_edges(), bits=52 if double else 23):
        for word in words:
            strip, sign, whole = word & 255, -1 if word & 256 else 1, word >> 9 & (2**bits - 1)
            x, inner = whole / 2**bits * edge[strip], 0 if strip == 1 else edge[strip - 1]
            if x < inner:
                yield sign * x
            elif strip == 0:
                while (beyond := -math.log1p(-next(uniform)) / inner) ** 2 >= -2 * math.log1p(-next(uniform)):
                    pass
                yield (-1 if whole & 256 else 1) * (inner + beyond)
            else:
                high, low = math.exp(-inner * inner / 2), math.exp(-edge[strip] ** 2 / 2)
                if (high - low) * next(uniform) + low < math.exp(-x * x / 2):
                    yield sign * x
    return take(ziggurat() if normal else uniform, count)


def threefry(key, a, b):
    keys = [*key, key[0] ^ key[1] ^ 0x1bd11bda]
    a, b = a + keys[0] & M32, b + keys[1] & M32
    for group in range(5):
        for turn in ((13, 15, 26, 6), (17, 29, 16, 24))[group % 2]:
            a = a + b & M32
            b = (b << turn | b >> 32 - turn) & M32 ^ a
        a, b = a + keys[(group + 1) % 3] & M32, b + keys[(group + 2) % 3] + group + 1 & M32
    return a, b


def jax(normal, count, seed, double):
    from scipy.special import erfinv
    i = np.arange(count)
    a, b = threefry((seed >> 32 & M32, seed & M32), i >> 32, i & M32)
    u = (a << 20 | b >> 12) / 2**52 if double else F(((a ^ b) >> 9) / 2**23)
    low = np.nextafter(u.dtype.type(-1), u.dtype.type(0))
    return math.sqrt(2) * erfinv((u * (1 - low) + low).astype(float)) if normal else u


def philox(key, counter):
    (k0, k1), (a, b, c, d) = key, (np.asarray(v, np.uint64) for v in np.broadcast_arrays(*counter))
    for _ in range(10):
        p, q = a * np.uint64(0xd2511f53), c * np.uint64(0xcd9e8d57)
        a, b, c, d = q >> 32 ^ b ^ k0, q & M32, p >> 32 ^ d ^ k1, p & M32
        k0, k1 = k0 + 0x9e3779b9 & M32, k1 + 0xbb67ae85 & M32
    return np.stack([a, b, c, d])


def torch_cuda(normal, count, seed, double, card_threads=270336):
    """float32 only. Each GPU thread has a stream; its blocks of four values are dealt out a whole launch apart."""
    threads, i = min(-(-count // 256) * 256, card_threads), np.arange(count)
    words = philox((seed & M32, seed >> 32 & M32), (i // threads // 4, 0, i % threads, 0))
    u, lane = F(F(words).astype(float) / 2**32 + 2**-33), i // threads % 4
    if not normal:
        return np.where(u[lane, i] == 1, 0, u[lane, i])
    length, angle = np.sqrt(-2 * np.log(u[lane & 2, i].astype(float))), 2 * np.pi * u[lane | 1, i].astype(float)
    return length * np.where(lane % 2, np.cos(angle), np.sin(angle))


def draw(op, shape, seed, generator, dtype="float32", **options):
    values = globals()[generator](op.endswith("normal"), math.prod(shape), seed, dtype == "float64", **options)
    return values.astype(dtype).reshape(shape)
