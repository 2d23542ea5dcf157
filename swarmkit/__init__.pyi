from . import (
    files as files,
    kernels as kernels,
    metrics as metrics,
    plots as plots,
    problems as problems,
    sklearn as sklearn,
    studies as studies,
    testing as testing,
)
from .api import (
    cluster as cluster,
    maximize as maximize,
    minimize as minimize,
    solve as solve,
    start as start,
)
from .bases import GeneticOptimizer as GeneticOptimizer, MoveOptimizer as MoveOptimizer
from .checkpoints import Checkpoint as Checkpoint, read_checkpoint as read_checkpoint
from .clustering.dissimilarities.products import Cosine as Cosine
from .clustering.dissimilarity import Dissimilarity as Dissimilarity, Embedding as Embedding
from .clustering.minkowski import Minkowski as Minkowski
from .clustering.models import Candidate as Candidate
from .clustering.objective import (
    ClusterObjective as ClusterObjective,
    Index as Index,
    PartitionObjective as PartitionObjective,
)
from .clustering.pairs import Pairs as Pairs
from .clustering.partitioner import Partitioner as Partitioner
from .clustering.problem import ClusteringProblem as ClusteringProblem
from .clustering.result import ClusterResult as ClusterResult
from .clustering.rows import Rows as Rows
from .clustering.search import ClusterSearch as ClusterSearch
from .core.arrays import Array as Array, Floats as Floats, Integers as Integers
from .core.budget import Budget as Budget
from .core.driven import DrivenRun as DrivenRun
from .core.errors import Interrupted as Interrupted, Unsuitable as Unsuitable
from .core.fronts.front import Front as Front
from .core.fronts.result import FrontResult as FrontResult
from .core.handler import CompiledHandler as CompiledHandler, ConstraintHandler as ConstraintHandler
from .core.history import History as History
from .core.memory import require_memory as require_memory
from .core.objective import (
    Compiled as Compiled,
    JointMoves as JointMoves,
    Moves as Moves,
    Objective as Objective,
)
from .core.operators import (
    Crossover as Crossover,
    Neighbourhood as Neighbourhood,
    Operator as Operator,
    Selection as Selection,
)
from .core.optimizer import (
    AskTell as AskTell,
    MultiSpaceOptimizer as MultiSpaceOptimizer,
    Optimizer as Optimizer,
    settle as settle,
)
from .core.parameters import parameter as parameter
from .core.population import Population as Population, Score as Score, Solution as Solution
from .core.problem import Encoding as Encoding, Problem as Problem
from .core.result import Progress as Progress, Result as Result
from .core.run import Run as Run
from .core.space import Space as Space
from .core.team import Mark as Mark
from .functions.problem import FunctionProblem as FunctionProblem
from .images import segment as segment
from .operators.functions import FunctionOperator as FunctionOperator
from .parts import (
    handler as handler,
    index as index,
    indices as indices,
    metric as metric,
    objective as objective,
    operator as operator,
    operator_parameter as operator_parameter,
    optimizer as optimizer,
    optimizers as optimizers,
    register as register,
)
from .registry.hooks import hookimpl as hookimpl
from .session import Session as Session
from .spaces import (
    Box as Box,
    Choice as Choice,
    Integer as Integer,
    Labels as Labels,
    Permutation as Permutation,
    Real as Real,
    Variables as Variables,
)
from .studies import compare as compare
