"""Settings: keywords beat `overrides`, which beats the YAML file `~/.hustle`."""

import functools
import os
from typing import Any

defaults: dict[str, Any] = {
    "settings_file": "~/.hustle",
    "server": None,
    "nest": False,
    "dump": False,
    "history_size": 1000,
}

overrides: dict[str, Any] = {}
"""Settings for every later call in this process."""

# These tuned Hustle's cluster. They are accepted, and have no effect.
_TUNING = frozenset(
    ["max_cores", "partition", "profile", "purge", "verbose", "wide", "worker", "worker_class"]
)


class Settings(dict[str, Any]):
    """The settings that a call with these keywords has."""

    def __init__(self, **keywords: Any) -> None:
        if unknown := keywords.keys() - defaults.keys() - _TUNING:
            raise TypeError(f"Colonnade's Hustle has no keyword or setting {min(unknown)!r}")
        chosen = overrides | keywords
        path = os.path.expanduser(chosen.get("settings_file") or defaults["settings_file"])
        try:
            from_file = _read(path, os.stat(path).st_mtime_ns)
        except FileNotFoundError:
            if chosen.get("settings_file"):
                raise
            from_file = {}
        super().__init__(defaults | from_file | chosen)


@functools.lru_cache(maxsize=8)
def _read(path: str, modified: int) -> dict[str, Any]:
    """`modified` is there to outdate the cache."""
    import yaml

    with open(path, "rb") as file:
        try:
            settings = yaml.safe_load(file) or {}
        except yaml.YAMLError as error:
            raise ValueError(f"The settings are not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise ValueError(f"{path} must hold lines like 'server: /data/ads'")
    return settings
