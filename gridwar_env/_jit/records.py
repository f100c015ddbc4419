"""NumPy records, which are the structs of compiled code."""

from typing import cast, get_type_hints

import numpy as np
from numpy.typing import NDArray

Records = NDArray[np.record]


def record_dtype(fields: type) -> np.dtype[np.record]:
    """The layout of a class whose fields are annotated as `Annotated[float, np.float64]`."""
    hints = get_type_hints(fields, include_extras=True)
    layout = np.dtype([(name, hint.__metadata__[0]) for name, hint in hints.items()], align=True)
    # np.record keeps `cell.units` working with the JIT off.
    return cast("np.dtype[np.record]", np.dtype((np.record, layout)))
