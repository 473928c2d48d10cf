"""Questions whose similarity is scripted, so that these tests depend on the protocols and not on a model."""

from tests.support.fakes import ScriptedEmbedder

QUESTION = "How do I export invoices?"
REWORDED = "What is the way to export invoices?"
BEFORE, AFTER = "Can I cancel before shipping?", "Can I cancel after shipping?"


def embedder():
    return ScriptedEmbedder().relate(QUESTION, REWORDED, 0.95).relate(BEFORE, AFTER, 0.98)
