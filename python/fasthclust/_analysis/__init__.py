"""Analyses that use clusters: maps of the samples, batch effects and subtypes."""
