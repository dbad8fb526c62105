"""The exceptions and warnings that basketry raises."""


class InputError(ValueError):
    """The data cannot be used as given. The message names the place and the remedy."""


class ResultTooLarge(MemoryError):
    """The job would pass the memory limit. The message says what to change."""


class InputWarning(UserWarning):
    """The data was read, but something in it looks unintended."""
