"""Benchmarks. Each topic is a module that prints Markdown: `python -m benchmarks.TOPIC`."""
