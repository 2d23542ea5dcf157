site_name: swarmkit
site_dir: build/site
exclude_docs: |
  *.py
  __pycache__/
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
nav:
  - Home: index.md
  - Clustering a file: [command-line.md, files.md, images.md]
  - Clustering from Python:
      - clustering.md
      - auto.md
      - unknown-k.md
      - mixtures.md
      - metrics.md
      - constrained-clustering.md
      - scikit-learn.md
  - Optimising: [minimize.md, orders.md, pareto.md, own-problems.md]
  - Methods: [choosing.md, optimizers.md, methods.md, hybrids.md]
  - Extending: [optimizer-authors.md, plugins.md, architecture.md]
  - Comparing: [studies.md, reproduction.md, benchmarks.md]
  - Long or large jobs: [checkpoints.md, dask.md]
  - API reference: api.md
