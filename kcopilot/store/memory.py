"""Memory's tables on one connection."""

from contextlib import AbstractContextManager
from typing import TypeAlias

from sqlite_utils import Database

from kcopilot.store.database import transaction
from kcopilot.store.entries import EntryStore
from kcopilot.store.learning import LearningStore
from kcopilot.store.marks import Marks, TokenSamples
from kcopilot.store.overrides import OverrideStore
from kcopilot.store.search import SearchIndex

Connection: TypeAlias = Database
"""For the layers above, which may not import sqlite-utils."""


class MemoryStore:
    def __init__(self, db: Connection) -> None:
        self.db = db
        self.entries = EntryStore(db)
        self.search = SearchIndex(db)
        self.overrides = OverrideStore(db)
        self.learning = LearningStore(db)
        self.marks = Marks(db)
        self.token_samples = TokenSamples(db)

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self.db)
