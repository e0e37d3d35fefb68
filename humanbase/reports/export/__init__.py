"""The record as files for other programs."""

from humanbase.reports.export.exporter import Exported, export

__all__ = ["Exported", "export"]
