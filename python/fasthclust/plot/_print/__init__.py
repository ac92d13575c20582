"""Draws the model with matplotlib."""
