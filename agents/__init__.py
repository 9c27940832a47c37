"""Everyone but the ego: traffic, pedestrians and scripted actors."""
