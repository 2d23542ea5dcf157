"""Several objectives: the Pareto front as what a run keeps, ranks by and returns."""
