"""Runs that survive a crash."""

from swarmkit.checkpoints.keeper import Keeper
from swarmkit.checkpoints.stored import Checkpoint, read_checkpoint

__all__ = ["Checkpoint", "Keeper", "read_checkpoint"]
