"""A Spark cluster of two executor processes on this machine, for the benchmarks and the tests."""

import os
import shutil
import sys
from importlib.util import find_spec
from typing import Any

MASTER = "local-cluster[2,1,2048]"
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.executor.cores": "1",
    "spark.executor.memory": "2g",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def what_is_missing() -> str | None:
    if find_spec("pyspark") is None:
        return 'PySpark is not installed: pip install "basketry[spark]"'
    return None if shutil.which("java") or "JAVA_HOME" in os.environ else "Java is not installed"


def prepare_environment() -> None:
    """A process starts Java once, so this must come before its first session of any kind."""
    from pyspark.find_spark_home import _find_spark_home

    # PySpark from PyPI lacks the files from which a worker would learn its Scala version.
    os.environ.update(SPARK_HOME=_find_spark_home(), SPARK_SCALA_VERSION="2.13", SPARK_LOCAL_IP="127.0.0.1")


def start(settings: dict[str, str] | None = None) -> Any:
    from pyspark.sql import SparkSession

    prepare_environment()
    if running := SparkSession.getActiveSession():
        running.stop()
    chosen: dict[str, Any] = SETTINGS | (settings or {})
    session = SparkSession.builder.master(MASTER).config(map=chosen).getOrCreate()
    session.sparkContext.pythonExec = sys.executable
    return session
