import os

os.environ.setdefault("POLARS_MAX_THREADS", "1")  # as the peers have

from threadpoolctl import threadpool_limits

from benchmarks.everything import features, formats, indices, interfaces, optimizers

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in optimizers, interfaces, features, indices, formats:
            part.main()
