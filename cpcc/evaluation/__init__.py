"""Scores and analyses of translations."""
