"""numpy's .npy and .npz, and scipy's sparse .npz. Nothing is ever unpickled."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.text import listed
from tui_olg.files.bytes.source import Source

NPY_MARK = b"\x93NUMPY"
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def is_numpy(source: Source) -> bool:
    return source.data.startswith(NPY_MARK) or any(name.endswith(".npy") for name in source.members)


def load_array(source: Source, usual_names: Sequence[str] = ()) -> Any:
    """A dense array or a `coo_array`. Of several in a .npz, the first of `usual_names`."""
    try:
        array = np.load(io.BytesIO(source.data), allow_pickle=False)
        if not isinstance(array, np.ndarray):
            array = _chosen(source, array, usual_names)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        if "allow_pickle" in str(error):
            raise source.error(
                "it holds pickled Python objects, which olg never loads; save an array of "
                "numbers with numpy.save, or a sparse matrix with scipy.sparse.save_npz"
            ) from None
        raise source.unreadable("a numpy array", error) from None
    except (MemoryError, OverflowError):
        raise source.error("its header declares an array that does not fit in memory") from None
    if array.dtype.kind not in "biufU" or not array.dtype.itemsize:
        raise source.error(f"its array is of {array.dtype}, not of real numbers or text")
    return array


def _chosen(source: Source, arrays: Mapping[str, Any], usual_names: Sequence[str]) -> Any:
    if "format" in arrays and "shape" in arrays:
        return _entries(source, sparse.load_npz(io.BytesIO(source.data)))
    if len(arrays) == 1:
        (only,) = arrays.values()
        return np.asarray(only)
    for name in usual_names:
        if name in arrays:
            return np.asarray(arrays[name])
        for prefix in (f"{name}_", f"{name}."):  # a CSR matrix, saved part by part
            if f"{prefix}indptr" in arrays:
                data, indices, starts, shape = (arrays[prefix + part] for part in _SPARSE_PARTS)
                return _entries(source, sparse.csr_array((data, indices, starts), tuple(shape)))
    raise source.error(f"it holds the arrays {listed(arrays, 8)}; save one alone, with numpy.save")


def _entries(source: Source, matrix: Any) -> Any:
    if hasattr(matrix, "check_format"):  # scipy trusts the indices, and crashes on bad ones
        matrix.check_format(full_check=True)
    elif matrix.format != "coo":
        require_memory(16.0 * max(matrix.shape), f"reading {source.name}", "check its shape")
    return sparse.coo_array(matrix)
