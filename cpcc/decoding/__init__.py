"""Beam search, and the translation of whole conversations."""
