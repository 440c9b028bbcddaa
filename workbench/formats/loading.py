"""Opening a tokenizer's file."""

import json
from pathlib import Path

from workbench.errors import WorkbenchError, file_errors
from workbench.formats import huggingface, huggingface_reading
from workbench.models.tokenizer import Tokenizer

LARGEST_FILE_BYTES = 1 << 30


def load(path: Path) -> Tokenizer:
    """`path` is a tokenizer.json or its folder."""
    if path.is_dir():
        path /= huggingface.FILE_NAMES[0]
    with file_errors("read", path):
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise WorkbenchError(f"{path} is over 1 GB, which is too large for a tokenizer.")
        data = path.read_bytes()
    try:
        return huggingface_reading.read(json.loads(data))
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot load {path}. {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as e:
        reason = f"it lacks {e}" if isinstance(e, KeyError) else str(e)
        raise WorkbenchError(f"{path} is not a valid tokenizer.json: {reason}.") from e
