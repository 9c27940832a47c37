"""Neural forecasters. Only training, and predicting with a network other than `best`, need PyTorch."""
