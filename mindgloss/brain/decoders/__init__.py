"""Decoders: from responses to feature vectors."""
