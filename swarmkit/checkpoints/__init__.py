"""Work that survives a crash, and telling whether it belongs to the call at hand."""

from swarmkit.checkpoints.saver import CheckpointSaver
from swarmkit.checkpoints.stored import Checkpoint, read_checkpoint

__all__ = ["Checkpoint", "CheckpointSaver", "read_checkpoint"]
