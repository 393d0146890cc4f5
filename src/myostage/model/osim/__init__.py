"""Reads OpenSim's `.osim` models, with no need for OpenSim."""
