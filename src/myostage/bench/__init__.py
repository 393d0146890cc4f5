"""The benchmark: our figures beside OpenSim's and MuJoCo's, from one run."""
