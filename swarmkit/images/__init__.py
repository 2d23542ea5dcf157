"""Clustering the pixels of an image."""

from swarmkit.images.segmentation import Segmentation, segment

__all__ = ["Segmentation", "segment"]
