from typing import Any

import numpy as np

NUMBER_FORMATS: dict[np.dtype[Any], bytes]

class Batch:
    def __init__(self, columns: dict[str, Any], dictionary: Any) -> None: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
