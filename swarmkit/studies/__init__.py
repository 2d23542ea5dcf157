"""Fair comparisons: optimizers × problems × seeds, with statistics and a report."""

from swarmkit.studies.cases import Case
from swarmkit.studies.records import Curve, Record
from swarmkit.studies.runner import compare
from swarmkit.studies.study import Study

__all__ = ["Case", "Curve", "Record", "Study", "compare"]
