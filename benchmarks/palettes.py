"""A 12-megapixel photo in 16 colours, beside Pillow and MiniBatchKMeans."""

import numpy as np
from PIL import Image
from sklearn.cluster import MiniBatchKMeans
from sklearn.datasets import load_sample_image

import swarmkit
from benchmarks.harness import section, table, timed

COLOURS = 16


def photo(name):
    """A bundled photo at 4000 × 3000, with a sensor's noise so that it has as many colours."""
    large = Image.fromarray(load_sample_image(name)).resize((4000, 3000), Image.Resampling.LANCZOS)
    noise = 2 * np.random.default_rng(0).standard_normal((3000, 4000, 3), np.float32)
    return np.rint(np.asarray(large) + noise).clip(0, 255).astype(np.uint8)


def by_swarmkit(pixels):
    segments = swarmkit.segment(pixels, COLOURS, seed=0, threads=1)
    return segments.palette, segments.labels


def by_minibatch(pixels):
    rows = pixels.reshape(-1, 3).astype(np.float32)
    sample = rows[np.random.default_rng(0).integers(len(rows), size=200_000)]
    model = MiniBatchKMeans(COLOURS, random_state=0).fit(sample)
    return np.rint(model.cluster_centers_), model.predict(rows)


def by_pillow(method):
    def quantize(pixels):
        image = Image.fromarray(pixels).quantize(COLOURS, method, dither=Image.Dither.NONE)
        return np.reshape(image.getpalette(), (-1, 3)), np.asarray(image)

    return quantize


def main():
    section(
        "A palette of 16 colours",
        """From an array of 4000 × 3000 pixels to a palette and a label for each pixel, on one
        thread. The photos are scikit-learn's two, enlarged, with noise of deviation 2. The error is
        the mean squared difference of a channel. MiniBatchKMeans is fitted to 200,000 pixels and
        then labels all, since a fit to all 12 million had not ended after 40 s.""",
    )
    methods = {
        "swarmkit.segment": by_swarmkit,
        "MiniBatchKMeans": by_minibatch,
        "Pillow, median cut": by_pillow(Image.Quantize.MEDIANCUT),
        "Pillow, fast octree": by_pillow(Image.Quantize.FASTOCTREE),
    }
    rows = []
    for name in "china.jpg", "flower.jpg":
        pixels = photo(name)
        for label, method in methods.items():
            method(pixels[::3, ::3].copy())
            seconds, (palette, labels) = timed(lambda method=method, pixels=pixels: method(pixels))
            gaps = palette.astype(np.float32).take(labels.ravel(), axis=0) - pixels.reshape(-1, 3)
            rows.append([name, label, seconds, f"{np.square(gaps).mean(dtype=np.float64):.1f}"])
    table(["photo", "method", "seconds", "error"], rows)


if __name__ == "__main__":
    main()
