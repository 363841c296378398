"""The server process: workers, model cache, batching, executors, metrics and logs."""
