"""The soft tissue that is drawn round a model: relaxed muscles, fat and skin."""
