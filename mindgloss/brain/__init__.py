"""Between brain responses and picture features."""
