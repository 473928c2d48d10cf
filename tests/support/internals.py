"""What tests need of a cache's insides, and no user does. Everything else should go through the public names."""

from askonce._models.choose import choose_embedder


def store_of(cache):
    """To read what was written, or to make a call fail."""
    return cache._engine.store


def flush(cache):
    """Do the background work now, instead of waiting for it."""
    cache._engine.flush()


def loaded_embedder(spec):
    """The embedder that `Cache(embedder=spec)` would use, for checks of its vectors."""
    embedder = choose_embedder(spec, None)
    embedder.load()
    return embedder
