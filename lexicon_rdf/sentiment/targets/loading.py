"""Opens each model once, when it is first asked for."""

from pathlib import Path
from threading import Lock

from lodlink.core.extras import needs_extra
from lodlink.core.settings import SENTIMENT_MODELS, Settings, checked_sentiment_model
from lodlink.lexicon_rdf.sentiment.targets.fast import FastModel
from lodlink.lexicon_rdf.sentiment.targets.passages import TargetModel
from lodlink.lexicon_rdf.sentiment.targets.weights import shipped


class TargetModels:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opened: dict[str, TargetModel] = {}
        # A lock for each, so that nobody who wants the fast model waits for a download.
        self._opening = {name: Lock() for name in SENTIMENT_MODELS}

    def get(self, name: str | None = None) -> TargetModel:
        """Return the model of a size, or else of the size that the settings name."""
        name = name or self._settings.sentiment_model
        if name not in self._opened:
            with self._opening[checked_sentiment_model(name)]:
                if name not in self._opened:
                    self._opened[name] = self._open_deep() if name == "deep" else FastModel(self.fast_file)
        return self._opened[name]

    @property
    def fast_file(self) -> Path:
        return Path(self._settings.fast_model or shipped("fast"))

    def _open_deep(self) -> TargetModel:
        with needs_extra("deep", "the deep sentiment model"):
            from lodlink.lexicon_rdf.sentiment.targets.deep import DeepModel
        return DeepModel(shipped("deep"), self._settings.deep_base)
