"""Clustering as a Problem: its data, objectives and result."""
