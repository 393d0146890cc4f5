"""A model and a trial in; angles, moments, muscle forces and a verdict out."""
