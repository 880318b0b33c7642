"""What a run keeps: its folder, and the cache that outlives it."""
