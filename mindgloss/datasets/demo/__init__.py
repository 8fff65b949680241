"""The demonstration's generated pictures, captions and simulated fMRI."""
