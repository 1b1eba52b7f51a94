"""Taking out of a value what a profile's `ignore_patterns` match."""

import re
from collections.abc import Sequence
from typing import Any

from crawler.model.fields import Price


def without(patterns: Sequence[str], value: Any) -> Any:
    if isinstance(value, str):
        for pattern in patterns:
            value = re.sub(pattern, "", value, flags=re.MULTILINE)
    elif isinstance(value, list):
        return [without(patterns, item) for item in value]
    elif isinstance(value, dict) and not Price.from_json(value):
        return {key: without(patterns, item) for key, item in value.items()}
    return value
