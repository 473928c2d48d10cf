"""Step 1: a request becomes a question and a scope."""
