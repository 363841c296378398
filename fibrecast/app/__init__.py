"""The HTTP service. It imports neither TensorFlow nor the training package."""
