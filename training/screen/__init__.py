"""Trains the screen's classifiers."""
