"""Small models and trials that the tests build, and ways to ask OpenSim and MuJoCo about them."""
