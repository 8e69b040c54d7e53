"""The page that `cpcc report` writes."""
