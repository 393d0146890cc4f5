"""What the build and run.py need before anything is installed. Standard library only."""
