"""Embedders and the verifier."""
