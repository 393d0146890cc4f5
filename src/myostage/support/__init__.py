"""What every layer needs: errors, array types, and careful reading and writing of files."""
