"""The library: `Cache` and `AsyncCache`, thin drivers over one engine."""
