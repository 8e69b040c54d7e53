"""The loop that pretraining and fine-tuning share."""
