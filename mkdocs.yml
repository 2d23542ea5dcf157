site_name: swarmkit
site_dir: build/site
exclude_docs: |
  *.py
  __pycache__/
theme:
  name: readthedocs
  highlightjs: false
extra_css: [style.css]
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
nav:
  - Home: index.md
  - Tables:
      - command-line.md
      - files.md
      - clustering.md
      - unknown-k.md
      - scikit-learn.md
      - images.md
  - Places, capacities and orders: [metrics.md, constrained-clustering.md, orders.md]
  - Simulators and experiments: [minimize.md, pareto.md]
  - Any run: [choosing.md, hybrids.md, checkpoints.md, dask.md]
  - Your own methods: [operators.md, optimizer-authors.md, own-problems.md, studies.md, plugins.md]
  - Reference:
      - optimizers.md
      - api.md
      - api-authors.md
      - kernels.md
      - benchmarks.md
      - reproduction.md
      - architecture.md
