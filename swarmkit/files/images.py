"""Reading an image as it is shown, and writing one back without loss."""

import io
import os
import warnings
import zlib
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from PIL import Image, ImageOps

from swarmkit.core.arrays import Array, Integers
from swarmkit.core.atomic import replacing
from swarmkit.core.errors import naming
from swarmkit.files.output import check_destination

READ = {
    ".avif": "AVIF",
    ".bmp": "BMP",
    ".gif": "GIF",
    ".jpeg": "JPEG",
    ".jpg": "JPEG",
    ".pgm": "PPM",
    ".png": "PNG",
    ".ppm": "PPM",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
}
WRITTEN = (".png", ".tif", ".tiff")  # lossless, since JPEG would bring thousands of colours back


@attrs.frozen(eq=False)
class Picture:
    """`colors` is [height, width, 1 or 3]. `alpha` is [height, width], or None if all is opaque."""

    colors: Array
    alpha: Array | None = None
    profile: bytes | None = None

    @property
    def white(self) -> float:
        """The value of full brightness; for types that have none, the range of the values."""
        if self.colors.dtype in (np.uint8, np.uint16):
            return float(np.iinfo(self.colors.dtype).max)
        return float(self.colors.max()) - float(self.colors.min()) or 1.0

    def check_destination(self, path: Path) -> None:
        """Refuse a file that could not hold this picture's values."""
        check_destination(path, WRITTEN)
        kind, grey = self.colors.dtype, self.colors.shape[2] == 1
        if kind != np.uint8 and not grey:
            raise ValueError(f"{path}: colour is written from uint8 only, not from {kind}")
        if kind not in (np.uint8, np.uint16) and path.suffix.lower() == ".png":
            raise ValueError(f"{path}: a PNG cannot hold {kind} values. Write .tif")
        if kind != np.uint8 and self.alpha is not None and path.suffix.lower() != ".png":
            raise ValueError(f"{path}: transparency is written with uint8, or uint16 in a .png")


def is_image(source: str | os.PathLike[str]) -> bool:
    return Path(source).suffix.lower() in READ


def read_picture(source: Any) -> Picture:
    """From a path, a Pillow image, or an array of [height, width] or [height, width, 1 to 4]."""
    if isinstance(source, Picture):
        return source
    if isinstance(source, Image.Image):
        return _from_pillow(source)
    if not isinstance(source, str | os.PathLike):
        return _from_array(np.asarray(source))
    with naming(os.fspath(source)), warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # the error still stands
        if not Path(source).is_file():
            raise ValueError("there is no such file")
        try:
            Image.init()
            with Image.open(source, formats=sorted({*READ.values()} & {*Image.OPEN})) as image:
                return _from_pillow(image)
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise ValueError(f"it is not an image that can be read ({error})") from error


def _from_pillow(image: Image.Image) -> Picture:
    # Pillow would cut 16-bit grey with alpha to 8 bits. Read as RGBA, all four bytes are kept.
    if is_deep := [tile.args for tile in getattr(image, "tile", ())] == ["LA;16B"]:
        image.tile = [image.tile[0]._replace(args="RGBA")]  # type: ignore[attr-defined]
    image = ImageOps.exif_transpose(image)
    profile = image.info.get("icc_profile") if image.mode not in ("CMYK", "LAB") else None
    if is_deep:
        pixels = np.asarray(image).view(">u2").astype(np.uint16)
        return attrs.evolve(_from_array(pixels), profile=profile)
    if image.mode.startswith(("I", "F")):  # `convert` would clip these to 8 bits
        levels = np.asarray(image)
        if levels.dtype.kind != "f" and levels.min() >= 0 and levels.max() < 2**16:
            levels = levels.astype(np.uint16)
        clear = image.info.get("transparency")
        alpha = None if clear is None else (levels != clear) * np.uint16(65535)
        return attrs.evolve(_from_array(levels), alpha=alpha, profile=profile)
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" * image.has_transparency_data
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    return attrs.evolve(_from_array(pixels), profile=profile)


def _from_array(pixels: Array) -> Picture:
    if pixels.dtype.kind not in "biuf":
        raise TypeError(f"an image must be a path, a Pillow image or numbers, not {pixels.dtype}")
    if pixels.ndim not in (2, 3) or pixels.shape[2:] > (4,) or not pixels.size:
        raise ValueError(
            f"an image has a height, a width and up to four channels, not shape {pixels.shape}"
        )
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise ValueError("the image has NaN or infinite values")
    pixels = np.atleast_3d(pixels * np.uint8(255) if pixels.dtype == bool else pixels)
    if pixels.shape[2] in (1, 3):
        return Picture(np.ascontiguousarray(pixels))
    return Picture(np.ascontiguousarray(pixels[..., :-1]), pixels[..., -1])


def write_segments(picture: Picture, palette: Array, labels: Integers, path: Path) -> None:
    """Paint each pixel its label's colour, with the picture's own transparency and profile."""
    picture.check_destination(path)
    options: dict[str, Any] = {"icc_profile": picture.profile} if picture.profile else {}
    if palette.dtype != np.uint8 and picture.alpha is not None and (picture.alpha % 65535).any():
        pixels = np.dstack([palette[:, 0].take(labels), picture.alpha])
        with naming(path), replacing(path) as scratch:
            scratch.write_bytes(_deep_png(pixels, options))
        return
    if palette.dtype != np.uint8:
        levels = palette[:, 0].astype(np.float32) if palette.dtype.kind == "f" else palette[:, 0]
        if picture.alpha is not None:  # one unused level stands for transparent, whose label is −1
            options["transparency"] = int(np.setdiff1d(np.arange(len(levels) + 1), levels)[0])
            levels = np.append(levels, levels.dtype.type(options["transparency"]))
        image = Image.fromarray(levels.take(labels))
    elif picture.alpha is None and len(palette) <= 256 and palette.shape[1] == 3:
        image = Image.fromarray(labels.astype(np.uint8))
        image.putpalette(palette.tobytes())
    else:
        colors = palette.take(labels, axis=0)
        image = Image.fromarray(colors[..., 0] if palette.shape[1] == 1 else colors)
        if picture.alpha is not None:
            image.putalpha(Image.fromarray(picture.alpha))
    with naming(path), replacing(path) as scratch:
        image.save(scratch, READ[path.suffix.lower()], **options)


def _deep_png(pixels: Array, options: dict[str, Any]) -> bytes:
    """16-bit grey with alpha, which Pillow does not write: the bytes of RGBA, with a new header."""
    Image.fromarray(pixels.astype(">u2").view(np.uint8)).save(png := io.BytesIO(), "PNG", **options)
    data = bytearray(png.getvalue())
    data[24:26] = 16, 4  # IHDR's bit depth and colour type
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    return bytes(data)
