"""The settings of Hustle's calls."""

from colonnade.hustle.settings import Settings, defaults, overrides

__all__ = ["Settings", "defaults", "overrides"]
