"""Redis and Valkey."""

from askonce._stores.redis.store import RedisStore

__all__ = ["RedisStore"]
