"""A study folder: making it, checking it and using its models."""
