"""The `local` endpoint: models run on this machine. Only its worker process imports torch."""

from polaudit.providers.local.models import LocalModels

__all__ = ["LocalModels"]
