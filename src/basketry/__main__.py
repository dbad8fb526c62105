"""The `basketry` command as a process, which it sets up for a short life."""

import gc
import os


def run() -> None:
    # NumPy would start a thread for each CPU, and those spin while the search needs the CPUs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Searching them as they load and at exit wastes time.
    gc.set_threshold(100_000)
    from basketry.cli import main

    try:
        main(prog_name="basketry")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
