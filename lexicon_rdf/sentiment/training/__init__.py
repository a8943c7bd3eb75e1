"""Training the models of the sentiment toward a target. It needs PyTorch, which using them does not."""
