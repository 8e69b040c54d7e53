"""From files to batches. Nothing here imports PyTorch, so data workers start quickly."""
