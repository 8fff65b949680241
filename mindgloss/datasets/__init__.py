"""Readers for data sets as they are downloaded."""
