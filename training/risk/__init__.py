"""Trains the risk model."""
