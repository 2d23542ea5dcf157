import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw
from sklearn.datasets import load_sample_image
from sklearn.metrics import adjusted_rand_score as agreement

import swarmkit

COLORS = np.array([[200, 30, 30], [30, 160, 60], [20, 40, 220]], np.uint8)
BANDS = np.repeat([0, 1, 2], [30, 20, 10]) * np.ones((40, 1), int)


def noisy(pixels, deviation=4):
    noise = np.random.default_rng(0).normal(0, deviation, pixels.shape)
    return np.rint(pixels + noise).clip(0, 255).astype(np.uint8)


def round_trip(image, tmp_path, name="in.png", out="out.png", k=8, **options):
    image.save(tmp_path / name, **options)
    segments = swarmkit.segment(tmp_path / name, k)
    segments.save(tmp_path / out)
    with Image.open(tmp_path / out) as written:
        return segments, written.copy()


@pytest.mark.parametrize("deviation", [0, 0.3, 1, 4, 10])
@pytest.mark.parametrize("channels", [slice(None), 2], ids=["colour", "grey"])
def test_without_k_the_regions_of_one_colour_are_found(deviation, channels):
    colors = COLORS if channels != 2 else np.array([[0, 0, 40], [0, 0, 130], [0, 0, 220]])
    segments = swarmkit.segment(noisy(colors[BANDS][..., channels], deviation))
    assert np.array_equal(segments.labels, BANDS)
    assert segments.sizes.tolist() == [1200, 800, 400]
    assert np.abs(segments.palette - colors[:, channels].reshape(3, -1).astype(int)).max() <= 1


@pytest.mark.parametrize("deviation", [0, 0.3, 0.6, 3])
def test_evenly_spaced_greys_are_segments_and_a_sensors_noise_is_not(deviation):
    steps = np.arange(6).repeat(30) * np.ones((100, 1))
    assert swarmkit.segment(noisy(20 + 42 * steps, deviation)).k == 6
    assert swarmkit.segment(noisy(20 + 0 * steps, deviation)).k == 1


def test_a_drawing_with_soft_edges_has_a_segment_for_each_ink():
    inks, page = ["red", "navy", "green", "orange", "black"], Image.new("RGB", (900, 300), "white")
    for place, ink in enumerate(inks):
        ImageDraw.Draw(page).circle((100 + 170 * place, 150), 70, ink)
    assert swarmkit.segment(page.reduce(3), seed=0).k == 6


def test_a_palette_has_less_error_than_pillows_and_says_so_truly():
    pixels = load_sample_image("flower.jpg")[::3, ::3]
    segments = swarmkit.segment(pixels, 16, seed=0)
    pillows = np.asarray(Image.fromarray(pixels).quantize(16).convert("RGB"))
    error = np.square(segments.pixels() - pixels.astype(float)).mean()
    assert segments.error == pytest.approx(error)
    assert error < 0.9 * np.square(pillows - pixels.astype(float)).mean()
    assert len(np.unique(segments.pixels().reshape(-1, 3), axis=0)) == 16
    assert len(segments.result.labels) == len(np.unique(pixels.reshape(-1, 3), axis=0))


def test_pooling_many_colours_costs_next_to_nothing():
    pixels = noisy(load_sample_image("china.jpg"), 6)
    segments = swarmkit.segment(pixels, 8, seed=0)
    direct = swarmkit.cluster(pixels.reshape(-1, 3), 8, seed=0)
    assert len(segments.result.labels) < 100_000 < len(np.unique(pixels @ [65_536, 256, 1]))
    assert segments.error == pytest.approx(np.square(segments.pixels() - 1.0 * pixels).mean())
    assert segments.error < 1.005 * direct.value / pixels.size


def test_a_large_deep_grey_image_keeps_its_levels():
    pixels = np.array([300, 301, 65_000], np.uint16)[BANDS].repeat(20, axis=0)
    assert np.array_equal(swarmkit.segment(pixels, 3).pixels(), pixels)


@pytest.mark.parametrize("mode", ["RGB", "L", "P", "1", "CMYK"])
def test_an_image_with_fewer_than_k_colours_comes_back_unchanged(mode, tmp_path):
    image = Image.fromarray(COLORS[BANDS]).convert(mode, dither=Image.Dither.NONE)
    segments, written = round_trip(image, tmp_path, "in.tif")
    assert segments.error == 0
    assert np.array_equal(written.convert("RGB"), image.convert("RGB"))


@pytest.mark.parametrize(
    ("kind", "levels", "suffix"),
    [
        ("<u2", [300, 301, 65_000], ".png"),
        (">u2", [300, 301, 65_000], ".tif"),
        ("i4", [-5, 70_000, 70_001], ".tif"),
        ("f4", [-0.5, 0.25, 1e6], ".tif"),
    ],
)
def test_deep_greys_keep_every_bit(kind, levels, suffix, tmp_path):
    pixels = np.array(levels, kind)[BANDS]
    _, written = round_trip(Image.fromarray(pixels), tmp_path, f"in{suffix}", f"out{suffix}")
    assert np.array_equal(written, pixels)


def test_transparent_pixels_have_no_say_and_alpha_is_kept(tmp_path):
    alpha = np.array([255, 0, 90], np.uint8)[BANDS]
    segments, written = round_trip(
        Image.fromarray(np.dstack([COLORS[BANDS], alpha])), tmp_path, k=2
    )
    assert np.array_equal(segments.palette, COLORS[[0, 2]])
    assert np.array_equal(segments.labels, np.array([0, -1, 1])[BANDS])
    assert np.array_equal(written.getchannel("A"), alpha)
    assert np.array_equal(written, segments.pixels())


@pytest.mark.parametrize("kind", ["palette", "grey", "deep"])
def test_a_transparent_colour_is_transparency_too(kind, tmp_path):
    image = Image.fromarray(BANDS.astype(np.uint16 if kind == "deep" else np.uint8))
    if kind == "palette":
        image.putpalette(COLORS.tobytes())
    segments, _ = round_trip(image, tmp_path, transparency=0)
    assert np.array_equal(segments.labels, BANDS - 1)
    assert np.array_equal(swarmkit.segment(tmp_path / "out.png", 8).labels, BANDS - 1)


def test_deep_grey_keeps_its_depth_and_its_alpha(tmp_path):
    grey = np.array([300, 301, 65_000], np.uint16)[BANDS]
    alpha = np.where(BANDS == 2, 30_000, 65_535).astype(np.uint16)
    segments = swarmkit.segment(pixels := np.dstack([grey, alpha]), 3, seed=0)
    segments.save(tmp_path / "out.png")
    assert np.array_equal(np.asarray(Image.open(tmp_path / "out.png"))[..., 2:], pixels >> 8)
    assert np.array_equal(swarmkit.segment(tmp_path / "out.png", 3, seed=0).pixels(), pixels)
    with pytest.raises(ValueError, match="transparency is written with"):
        segments.save(tmp_path / "out.tif")


def test_a_turned_photo_comes_out_upright_with_its_profile(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned a quarter clockwise
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image, options = Image.fromarray(COLORS[BANDS]), {"exif": exif, "icc_profile": profile}
    segments, written = round_trip(image, tmp_path, "in.jpg", k=3, subsampling=0, **options)
    assert np.array_equal(segments.labels, np.rot90(BANDS, -1))
    assert 0x0112 not in written.getexif()
    assert written.info["icc_profile"] == profile


@pytest.mark.parametrize("zoom", [1, 10])
def test_position_parts_regions_of_the_same_colour(zoom):
    bands = BANDS.repeat(zoom, 0).repeat(zoom, 1)
    pixels = noisy(COLORS[bands % 2])
    assert swarmkit.segment(pixels, seed=0).k == 2
    segments = swarmkit.segment(pixels, optimizer="peaks(sample=3000)", position=1, seed=0)
    assert agreement(bands.ravel(), segments.labels.ravel()) == 1
    assert np.array_equal(segments.palette, COLORS[[0, 1, 0]])


def test_more_than_256_colours_are_written(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8)
    assert np.array_equal(round_trip(Image.fromarray(pixels), tmp_path, k=500)[1], pixels)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((4, 4, 4), np.uint8), "wholly transparent"),
        (np.zeros((4, 4, 7)), "up to four channels"),
        (np.full((4, 4), np.nan), "NaN"),
        ("missing.png", "no such file"),
        (__file__, "not an image"),
    ],
)
def test_what_is_no_image_is_refused_with_the_cause(image, cause):
    with pytest.raises(ValueError, match=cause):
        swarmkit.segment(image)


def test_a_cut_off_or_oversized_file_is_refused(tmp_path, monkeypatch):
    Image.fromarray(noisy(COLORS[BANDS])).save(path := tmp_path / "in.png")
    (short := tmp_path / "short.png").write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ValueError, match="truncated"):
        swarmkit.segment(short)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(ValueError, match="exceeds limit"):
        swarmkit.segment(path)
