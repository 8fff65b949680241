"""Speeds, each as a ratio to a peer in the same run. No input needs a download of data."""
