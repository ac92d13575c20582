"""Whether clusters are real, and the analyses around a tree."""
