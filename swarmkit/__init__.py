"""Metaheuristic clustering and optimisation."""
