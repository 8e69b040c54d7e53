"""cpcc on Ray and MLflow, and its command line."""
