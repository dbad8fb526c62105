"""Files that appear whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the block succeeds, and vanishes if it does not.

    A link is followed and an existing file keeps its permissions. A pipe or device is written directly.
    """
    given = os.path.expanduser(path)
    old_mode = os.stat(given).st_mode if os.path.exists(given) else None
    if old_mode is not None and not stat.S_ISREG(old_mode):
        with open(given, "wb") as stream:
            yield stream
        return
    target = os.path.realpath(given)
    draft = os.path.join(os.path.dirname(target), f".basketry-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if old_mode is not None:
                os.chmod(draft, stat.S_IMODE(old_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.filename == draft:
            raise OSError(error.errno, error.strerror, given) from None
        raise
