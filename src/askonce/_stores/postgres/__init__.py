"""PostgreSQL with pgvector."""

from askonce._stores.postgres.store import PostgresStore

__all__ = ["PostgresStore"]
