"""A small language model as a second opinion on whether a stored answer fits a question."""
