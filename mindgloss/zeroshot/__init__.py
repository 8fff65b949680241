"""Recognising classes from their dictionary definitions."""
