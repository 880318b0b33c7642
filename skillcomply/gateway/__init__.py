"""Stands between an agent and the model: holds the key, meters spend, and keeps the record."""
